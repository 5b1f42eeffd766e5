// The SQL box, and the tables that it can read.

import { downloadButton, h, latest, link, result, showError } from "./common.js";

const FIRST_QUERY = "SELECT job, search, description, state, cpu_seconds FROM jobs";
const SCHEMA = "SELECT table_name, column_name, meaning FROM columns";

function schemaCard(signal) {
  const body = h("div", { id: "schema" });
  const describe = (table, columns) =>
    h(
      "details",
      h("summary", h("code", table)),
      h("dl", columns.flatMap(([, name, meaning]) => [h("dt", h("code", name)), h("dd", meaning)])),
    );
  latest(signal)("query", {}, SCHEMA).then(
    ({ rows }) => {
      const tables = [...new Set(rows.map(([table]) => table))];
      body.replaceChildren(...tables.map((name) => describe(name, rows.filter(([table]) => table === name))));
    },
    (error) => showError(body, error),
  );
  return h("aside.card", h("h2", "Tables"), body);
}

export function sqlPage(place, signal) {
  const [ask, answer] = [latest(signal), h("div", { id: "answer" })];
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run();
  const box = h("textarea", { id: "sql", rows: 5, spellcheck: "false", "aria-label": "SQL", onkeydown });
  box.value = place.get("sql") || FIRST_QUERY;

  function run() {
    history.replaceState(null, "", link({ sql: box.value }));
    answer.replaceChildren(h("p.faint", "Running…"));
    ask("query", {}, box.value).then(
      (grid) => answer.replaceChildren(result(grid)),
      (error) => showError(answer, error),
    );
  }

  const hint = h("span.faint", "Ctrl+Enter runs. Beside SQLite's functions: has, item, size, gcd and row_length.");
  const trouble = h("div");
  const download = downloadButton(() => ["query.csv", "query", {}, box.value], trouble);
  const controls = h("div.bar", h("button.primary", { id: "run", onclick: run }, "Run"), download, hint);
  run();
  return {
    element: h("div.split", h("section.card", h("h2", "SQL"), box, controls, trouble, answer), schemaCard(signal)),
    update() {},
  };
}
