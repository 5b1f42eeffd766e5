// The jobs and the workers.

import { bytes, count, h, link, patch, progress, rate, state, table, time } from "./common.js";

/** A worker's rates are taken over this many seconds. */
const WINDOW = 15;

const columns = (names, firstNumber) => names.map((name, index) => ({ name, has_numbers: index >= firstNumber }));

/** It shows the jobs that have each word of `filter` in their name, search, flags or state. */
function jobTable(jobs, filter) {
  if (!jobs.length) return h("p.faint", "No jobs yet. Start one with nimgrid run or nimgrid submit.");
  const words = filter.toLowerCase().split(/\s+/);
  const text = (job) => `${job.name} ${job.search} ${job.description} ${job.state}`.toLowerCase();
  const shown = jobs.filter((job) => words.every((word) => text(job).includes(word)));
  if (!shown.length) return h("p.faint", "No job matches the filter.");
  const row = (job) => [
    [h("a.name", { href: link({ job: job.name }) }, job.name), h("small", `${job.search} ${job.description}`)],
    [state(job), job.note && h("small", job.note)],
    progress(job),
    job.best,
    rate(job),
    time(job.seconds_left),
    time(job.cpu_seconds),
  ];
  const names = ["Job", "State", "Progress", "Best so far", "Rate", "Time left", "CPU time"];
  return table(columns(names, 4), shown.toReversed().map(row));
}

/** Gives each worker a key, although names may repeat. */
function keyed(workers) {
  const seen = new Map();
  const key = (name) => `${seen.set(name, (seen.get(name) ?? 0) + 1).get(name)} ${name}`;
  return new Map(workers.map((worker) => [key(worker.name), worker]));
}

/** `samples` are `{ seconds, workers }`, oldest first. */
function workerTable(samples) {
  const now = samples.at(-1);
  if (!now.workers.size) return h("p.faint", "No worker is connected.");
  const row = ([key, worker]) => {
    const then = samples.find((sample) => sample.workers.get(key)?.units <= worker.units);
    const seconds = now.seconds - then.seconds;
    const speed = (field) => (worker[field] - then.workers.get(key)[field]) / seconds;
    return [
      worker.name,
      `${worker.leases} of ${worker.threads}`,
      seconds > 0.5 ? count(speed("units")) : "",
      seconds > 0.5 ? Math.max(0, speed("cpu_seconds")).toFixed(1) : "",
      count(worker.units),
      time(worker.cpu_seconds),
      bytes(worker.memory),
      bytes(worker.bytes_fetched),
      `${Math.round(worker.silent_seconds)}s ago`,
    ];
  };
  const names = ["Worker", "Busy threads", "Units/s", "Cores in use", "Units", "CPU time", "Memory", "Fetched", "Heard"];
  return table(columns(names, 1), [...now.workers].map(row));
}

export function overviewPage() {
  const [jobs, workers] = [h("div", { id: "jobs" }), h("div", { id: "workers" })];
  let [samples, known] = [[], []];
  const showJobs = () => patch(jobs, [jobTable(known, filter.value)]);
  const label = "Filter by name, flags or state";
  const filter = h("input", { id: "filter", type: "search", placeholder: label, "aria-label": label, oninput: showJobs });
  const bar = h("div.bar", h("h2", "Jobs"), filter);
  return {
    element: h("div", h("section.card", bar, jobs), h("section.card", h("h2", "Workers"), workers)),
    update(overview) {
      const seconds = performance.now() / 1000;
      samples = samples.filter((sample) => sample.seconds > seconds - WINDOW);
      samples.push({ seconds, workers: keyed(overview.workers) });
      known = overview.jobs;
      showJobs();
      patch(workers, [workerTable(samples)]);
    },
  };
}
