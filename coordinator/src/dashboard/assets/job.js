// One job: where it stands, its plot, its board and its tables.

import { boardCard } from "./board.js";
import { downloadButton, h, latest, link, patch, progress, rate, result, showError, state, time } from "./common.js";

function summary(job) {
  const facts = [
    ["Progress", progress(job)],
    ["Size", `${BigInt(job.size).toLocaleString("en")} ${job.items}`],
    ["Parts", job.parts > 1 && `${job.parts_done} of ${job.parts}`],
    ["Rate", rate(job)],
    ["Time left", time(job.seconds_left)],
    ["CPU time", time(job.cpu_seconds)],
    ["Best so far", job.best],
    ["Note", job.note],
    ["Submitted", new Date(job.submitted * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })],
    ["Digest", job.digest && h("code", { title: job.digest }, job.digest.slice(0, 12))],
  ];
  return [
    h("h1", job.name, state(job)),
    h("p.faint", `${job.search} ${job.description}`),
    h("dl", facts.filter(([, value]) => value).map(([name, value]) => h("div", h("dt", name), h("dd", value)))),
  ];
}

function plotCard(signal) {
  const [ask, body] = [latest(signal), h("div", { id: "plot" }, h("p.faint", "Drawing…"))];
  const save = h("a", { hidden: "" }, "Save as SVG");
  signal.addEventListener("abort", () => URL.revokeObjectURL(save.href));
  async function load(job) {
    const svg = await ask("plot", { job: job.name });
    URL.revokeObjectURL(save.href);
    save.hidden = !svg;
    if (!svg) return body.replaceChildren(h("p.faint", "There is nothing to plot yet."));
    save.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    save.download = `${job.name}.svg`;
    body.replaceChildren(h("img", { src: save.href, alt: `The plot of ${job.name}` }));
  }
  return {
    element: h("section.card", h("div.bar", h("h2", "Plot"), save), body),
    load: (job) => load(job).catch((error) => showError(body, error)),
  };
}

function tableCard(signal) {
  const [ask, tabs, body, toSql] = [latest(signal), h("div.tabs"), h("div", { id: "table" }), h("a", "Open in SQL")];
  let chosen, jobName;
  const trouble = h("div");
  const download = downloadButton(() => [`${jobName}-${chosen}.csv`, "table", { job: jobName, table: chosen }], trouble);
  function load(job, table = chosen ?? job.tables[0]) {
    [chosen, jobName] = [table, job.name];
    const tab = (name) => h("button", { "aria-pressed": `${name === table}`, onclick: () => load(job, name) }, name);
    tabs.replaceChildren(...job.tables.map(tab));
    toSql.href = link({ sql: `SELECT * FROM ${job.search}_${table} WHERE job = '${job.name.replaceAll("'", "''")}'` });
    ask("table", { job: job.name, table }).then(
      (grid) => body.replaceChildren(result(grid)),
      (error) => showError(body, error),
    );
  }
  return { element: h("section.card", h("div.bar", h("h2", "Tables"), tabs, download, toSql), trouble, body), load };
}

export function jobPage(place, signal) {
  const name = place.get("job");
  const [plot, board, tables] = [plotCard(signal), boardCard(signal), tableCard(signal)];
  const [head, results] = [h("section.card"), h("div", h("div.pair", plot.element, board.element), tables.element)];
  let loaded;
  return {
    element: h("div", head, results),
    update({ jobs }) {
      const job = jobs.find((job) => job.name === name);
      results.hidden = !job;
      patch(head, job ? summary(job) : [h("p.error", `No job is called ${name}.`)]);
      const version = job && `${job.id} ${job.parts_done} ${job.digest}`;
      if (job && version !== loaded) [plot, board, tables].forEach((card) => card.load(job));
      loaded = version;
    },
  };
}
