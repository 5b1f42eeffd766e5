// What every page uses. Data reaches the document only as text nodes and attributes, never as HTML.

export class Refused extends Error {}

/** Fetches JSON with the credential, or with the parameter `csv` a file. A `body` makes it a POST. */
export async function api(path, parameters = {}, { body, signal } = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body,
    signal,
  });
  if (response.ok) return parameters.csv ? response.blob() : response.json();
  throw new (response.status === 401 ? Refused : Error)(await response.text());
}

/** Returns a function like `api` that drops its last call when it is called again, or `signal` fires. */
export function latest(signal) {
  let last = new AbortController();
  signal.addEventListener("abort", () => last.abort());
  return (path, parameters, body) => {
    last.abort();
    last = new AbortController();
    return api(path, parameters, { body, signal: last.signal });
  };
}

/** Makes an element, as in `h("a.brand", { href: "#" }, "nimgrid")`. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  for (const item of content.flat()) {
    if (item instanceof Node || typeof item === "string") element.append(item);
    else if (item) {
      for (const [name, value] of Object.entries(item)) {
        if (name.startsWith("on")) element[name] = value;
        else if (value !== false) element.setAttribute(name, value);
      }
    }
  }
  return element;
}

/** Makes `parent`'s children like `children`, keeping the nodes that a pointer or the focus may be on. */
export function patch(parent, children) {
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (old.cloneNode().isEqualNode(fresh.cloneNode())) patch(old, [...fresh.childNodes]);
    else old.replaceWith(fresh);
  });
}

export const link = (parameters) => `#${new URLSearchParams(parameters)}`;

/** Shows why a call failed in `place`, unless it was dropped. */
export function showError(place, error) {
  if (error.name !== "AbortError") place.replaceChildren(h("p.error", { role: "alert" }, error.message));
}

/** `columns` are `{ name, meaning, has_numbers }`, and `rows` are lists of cells. */
export function table(columns, rows) {
  const kind = (index) => (columns[index].has_numbers ? ".number" : "");
  const head = columns.map(({ name, meaning }, index) => h(`th${kind(index)}`, { title: meaning || false }, name));
  const body = rows.map((row) => h("tr", row.map((cell, index) => h(`td${kind(index)}`, cell))));
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", body)));
}

/** A table or a query's result, with what it leaves out. */
export function result({ columns, rows, is_cut, partial_jobs }) {
  const count = `${rows.length} ${rows.length === 1 ? "row" : "rows"}`;
  const partial = (job) => h("p.warning", `Partial: ${job} is unfinished, so its rows cover only its finished parts.`);
  return h(
    "div.result",
    partial_jobs.map(partial),
    table(columns, rows),
    h("p.faint", is_cut ? `The first ${count}; nimgrid query exports them all.` : count),
  );
}

/** A button that saves all of a result. `wanted()` gives the file's name, and then the arguments of `api`. */
export function downloadButton(wanted, troublePlace) {
  async function onclick() {
    const [name, path, parameters, body] = wanted();
    button.disabled = true;
    troublePlace.replaceChildren();
    try {
      const href = URL.createObjectURL(await api(path, { ...parameters, csv: true }, { body }));
      h("a", { href, download: name }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      showError(troublePlace, error);
    }
    button.disabled = false;
  }
  const button = h("button.download", { type: "button", onclick }, "Download CSV");
  return button;
}

export const state = (job) => h(`span.state.${job.state}`, job.state);

export function progress(job) {
  const percent = `${(Math.floor(job.progress * 1000) / 10).toFixed(1)}%`;
  return h("span.progress", h(`progress.${job.state}`, { value: job.progress, "aria-label": "progress" }), percent);
}

function scaled(number, units) {
  const power = Math.max(0, Math.floor(Math.log10(number) / 3));
  return power < units.length ? `${+(number / 1000 ** power).toPrecision(3)}${units[power]}` : number.toExponential(2);
}

export const count = (number) => scaled(number, ["", "k", "M", "G", "T"]);
export const bytes = (number) => scaled(number, [" B", " kB", " MB", " GB", " TB", " PB"]);
export const rate = (job) => (job.rate === null ? "" : `${count(job.rate)} ${job.items}/s`);

export function time(seconds) {
  if (seconds === null) return "";
  if (seconds < 10) return `${seconds.toFixed(2)}s`;
  const whole = Math.round(seconds);
  const units = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"]];
  const first = units.findIndex(([size]) => whole >= size);
  const [[size, name], next] = units.slice(first);
  const rest = next ? ` ${String(Math.floor((whole % size) / next[0])).padStart(2, "0")}${next[1]}` : "";
  return `${Math.floor(whole / size)}${name}${rest}`;
}
