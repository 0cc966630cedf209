// Runs each scenario inside Node.js for its decoders, and writes the medians.
"use strict";
const { execFileSync, spawnSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");

/** @typedef {typeof usual & { scenario: string, decoders: string[], turnsNs?: number[] }} Scenario */
/** @typedef {Scenario & { decoder: string, turnNs?: number }} Case */
/** @typedef {Record<string, number>} Result which is empty if a peer overflowed its stack */

const RESULTS = "build/results/node.csv";
const MEDIANS = ["p50_us", "p99_us", "max_us", "bytes_per_s", "peak_kib", "frames_per_s"];
const CUTS = ["p50_cut", "p99_cut", "max_cut"];
const SHOWN = [
  "decoder",
  "turn_ns",
  "p50_us",
  "p99_us",
  "p99_cut",
  "bytes_per_s",
  "peak_kib",
  "speed",
];
const GRACE_MS = 50;
// The host may have just one core, where V8's usual four helper threads would crowd it out.
const HOST = [process.execPath, "--v8-pool-size=1", `${__dirname}/host.js`];
const MODEM = "docker-modem-1.0.9";
const CLOSE = ["batched", "unmux"];
const ALL = Object.keys(require("../peers/decoders.js"));
const brief = Boolean(process.env.BRIEF);

const usual = {
  workload: "logs",
  ms: 1000,
  runs: 1,
  warmUpMs: 1000, // how long the load is on before the run starts
  writeNs: 0, // what each write costs
  rate: 0, // the bytes a second that the consumers take in all, or 0 for no limit
};
const costly = { ...usual, writeNs: 2000, runs: 3 };
const cold = { ...costly, warmUpMs: 0 };
const tiny = { ...usual, scenario: "tiny", workload: "tiny" };
// Behind a slow consumer, docker-modem 5.0.7 takes gigabytes within a second.
const slow = { ...usual, decoders: [MODEM, "unmux"], warmUpMs: 300, rate: 5e6 };

/** @type {Scenario[]} The first decoder is the baseline. Only those that are close get many runs. */
const scenarios = [
  { ...cold, scenario: "attach", decoders: [MODEM, "unmux", "batched"], ms: 2000 },
  { ...cold, scenario: "attach", decoders: ["unmux-joined"], ms: 2000, runs: 1 },
  { ...cold, scenario: "attach-longer", decoders: [MODEM, "unmux"], ms: 6000 },
  { ...costly, scenario: "costly", decoders: [MODEM, "unmux", "batched"] },
  { ...usual, scenario: "backlog", decoders: CLOSE, runs: 7 },
  { ...usual, scenario: "backlog", decoders: ALL.filter((name) => !CLOSE.includes(name)) },
  // Long enough for the fast lane to spend the credit that it starts with.
  { ...usual, scenario: "backlog-longer", decoders: CLOSE, warmUpMs: 7000, ms: 3000 },
  { ...tiny, decoders: CLOSE, runs: 3 },
  { ...tiny, decoders: [MODEM, "unmux-joined", "docker-modem-5.0.7"] },
  { ...slow, scenario: "slow-consumer" },
  { ...slow, scenario: "slow-consumer-longer", ms: 4000 },
  { ...costly, scenario: "turn", decoders: ["unmux"], turnsNs: [1e5, 2.5e5, 1e6] },
];

/** @type {(each: Case) => Result} */
function run(each) {
  const file = `build/peers/${each.workload}.bin`;
  writeFileSync(file, execFileSync("build/unmux-gen", [each.workload, "--size", "512K"]));
  const [warmUpMs, ms] = [each.warmUpMs, each.ms].map((ms) => (brief ? ms / 10 : ms));
  const settings = JSON.stringify({ ...each, warmUpMs, ms, graceMs: GRACE_MS, file });
  const args = [file, String(warmUpMs + ms + GRACE_MS), ...HOST, settings];
  const host = spawnSync("build/node-producer", args, { encoding: "utf8" });
  if (host.status === 0) return JSON.parse(host.stdout);
  if (!each.decoder.startsWith("unmux") && host.stderr.includes("Maximum call stack")) return {};
  throw new Error(`${each.decoder} failed:\n${host.stderr}`);
}

/** @type {(values: number[], digits?: number) => Record<string, number | undefined>} */
function spread(values, digits = 0) {
  if (!values.every(Number.isFinite)) return {};
  const sorted = values.map((value) => Number(value.toFixed(digits))).sort((a, b) => a - b);
  return { median: sorted[sorted.length >> 1], low: sorted[0], high: sorted.at(-1) };
}

/** @type {(each: Case, results: Result[], baseline: Result[]) => object} */
function rowOf(each, results, baseline) {
  /** @type {(column: string) => ReturnType<spread>} */
  const of = (column) => spread(results.map((result) => result[column]));
  const ratios = results.map((result, i) => result.frames_per_s / baseline[i].frames_per_s);
  const speed = spread(ratios, 3);
  return {
    scenario: each.scenario,
    decoder: each.decoder,
    milliseconds: each.ms,
    runs: results.length,
    ...Object.fromEntries(MEDIANS.map((column) => [column, of(column).median])),
    ...Object.fromEntries(CUTS.map((column) => [column, of(column).high])),
    write_ns: each.writeNs,
    turn_ns: each.turnNs ?? "",
    baseline: each.decoders[0],
    speed: speed.median,
    speed_low: speed.low,
    speed_high: speed.high,
  };
}

/**
 * A shared machine's speed changes from second to second by more than close decoders differ. So a
 * decoder is compared with the baseline in each round, and every other round runs backwards.
 * @type {(scenario: Scenario) => object[]}
 */
function measure(scenario) {
  const turns = scenario.turnsNs ?? [undefined];
  const cases = scenario.decoders.flatMap((decoder) =>
    turns.map((turnNs) => ({ ...scenario, decoder, turnNs })),
  );
  const results = cases.map(() => /** @type {Result[]} */ ([]));
  const order = [...cases.keys()];
  for (let round = 0; round < (brief ? 1 : scenario.runs); round++) {
    for (const i of order) results[i].push(run(cases[i]));
    order.reverse();
  }
  const rows = cases.map((each, i) => rowOf(each, results[i], results[0]));
  console.log(scenario.scenario);
  console.table(rows, SHOWN);
  return rows;
}

const rows = scenarios.flatMap(measure);
const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
writeFileSync(RESULTS, `${lines.join("\n")}\n`);
console.log(`Wrote ${RESULTS}. docs/benchmarks.md defines its columns.`);
