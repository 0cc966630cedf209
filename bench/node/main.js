// Usage: main.js [SCENARIO...]
// Runs the scenarios inside Node.js for each decoder, and writes the medians.
"use strict";
const { execFileSync, spawnSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");

/**
 * @typedef {object} Scenario
 * @property {string} scenario
 * @property {string[]} decoders which run in rounds. The first is the baseline of the others' speed
 * @property {string} workload
 * @property {number} ms
 * @property {number} runs
 * @property {number} warmUpMs how long the load is on before the run starts
 * @property {number} writeNs what each write costs
 * @property {number} rate the bytes a second that the consumers take in all, or 0 for no limit
 * @property {number[]} [turnsNs] the turns to give unmux, in place of its own
 */
/** @typedef {Scenario & { decoder: string, turnNs?: number }} Case */
/** @typedef {Record<string, number>} Result */

const RESULTS = "build/results/node.csv";
const COLUMNS = ["p50_us", "p99_us", "max_us", "bytes_per_s", "peak_kib", "frames_per_s"];
COLUMNS.push("p50_cut", "p99_cut", "max_cut");
const SPEEDS = ["baseline", "speed", "speed_low", "speed_high"];
const GRACE_MS = 50;
// The host may have just one core, where V8's usual four helper threads would crowd it out.
const NODE = [process.execPath, "--v8-pool-size=1"];
const MODEM = "docker-modem-1.0.9";
const CLOSE = ["batched", "unmux"];
const ALL = Object.keys(require("./decoders.js"));
const brief = Boolean(process.env.BRIEF);

const usual = { workload: "logs", ms: 1000, runs: 1, warmUpMs: 1000, writeNs: 0, rate: 0 };
const costly = { ...usual, writeNs: 2000, runs: 3 };
const cold = { ...costly, warmUpMs: 0 };
const tiny = { ...usual, scenario: "tiny", workload: "tiny" };
// Behind a slow consumer, docker-modem 5.0.7 takes gigabytes within a second.
const slow = { ...usual, decoders: [MODEM, "unmux"], warmUpMs: 300, rate: 5e6 };

/** @type {Scenario[]} Only the decoders that are close get many runs. */
const scenarios = [
  { ...cold, scenario: "attach", decoders: [MODEM, "unmux", "batched"], ms: 2000 },
  { ...cold, scenario: "attach", decoders: ["unmux-joined"], ms: 2000, runs: 1 },
  { ...cold, scenario: "attach-longer", decoders: [MODEM, "unmux"], ms: 6000, runs: 3 },
  { ...costly, scenario: "costly", decoders: [MODEM, "unmux", "batched"] },
  { ...usual, scenario: "backlog", decoders: CLOSE, runs: 7 },
  { ...usual, scenario: "backlog", decoders: ALL.filter((name) => !CLOSE.includes(name)) },
  { ...tiny, decoders: CLOSE, runs: 3 },
  { ...tiny, decoders: [MODEM, "unmux-joined", "docker-modem-5.0.7"] },
  { ...slow, scenario: "slow-consumer" },
  { ...slow, scenario: "slow-consumer-longer", ms: 4000 },
  { ...costly, scenario: "turn", decoders: ["unmux"], turnsNs: [1e5, 2.5e5, 1e6], runs: 3 },
];

/**
 * @param {Case} scenario
 * @returns {Result | null} null if a peer overflowed its stack
 */
function run(scenario) {
  const { decoder } = scenario;
  const file = `build/peers/${scenario.workload}.bin`;
  writeFileSync(file, execFileSync("build/unmux-gen", [scenario.workload, "--size", "512K"]));
  const [warmUpMs, ms] = [scenario.warmUpMs, scenario.ms].map((ms) => (brief ? ms / 10 : ms));
  const settings = JSON.stringify({ ...scenario, warmUpMs, ms, graceMs: GRACE_MS, file });
  const args = [file, warmUpMs + ms + GRACE_MS, ...NODE, `${__dirname}/host.js`, settings];
  const host = spawnSync("build/node-producer", args.map(String), { encoding: "utf8" });
  if (host.status === 0) return JSON.parse(host.stdout);
  if (!decoder.startsWith("unmux") && host.stderr.includes("Maximum call stack")) return null;
  throw new Error(`${decoder} failed:\n${host.stderr}`);
}

/**
 * @param {(Result | null)[]} runs
 * @returns {Result | null} null if any run failed. A wait is marked if any run cut it short.
 */
function medians(runs) {
  const results = runs.filter((result) => result !== null);
  if (results.length < runs.length) return null;
  /** @type {(key: string) => number} */
  const pick = (key) => {
    const sorted = results.map((result) => result[key]).sort((a, b) => a - b);
    return sorted[key.endsWith("_cut") ? runs.length - 1 : runs.length >> 1];
  };
  return Object.fromEntries(COLUMNS.map((key) => [key, pick(key)]));
}

/**
 * A shared machine's speed changes from second to second by more than close decoders differ. So a
 * decoder is compared with the baseline in each round, and every other round runs backwards.
 * @param {Case[]} cases
 * @param {number} round
 * @returns {(Result | null)[]} in the order of the cases
 */
function runRound(cases, round) {
  return round % 2 ? [...cases].reverse().map(run).reverse() : cases.map(run);
}

/**
 * @param {(Result | null)[][]} rounds
 * @param {number} index
 * @returns {string[]} a case's frames a second over the baseline's: the median, least and most
 */
function speeds(rounds, index) {
  const ratios = rounds
    .map((round) => Number(round[index]?.frames_per_s) / Number(round[0]?.frames_per_s))
    .sort((a, b) => a - b);
  const picked = [ratios[ratios.length >> 1], ratios[0], ratios[ratios.length - 1]];
  return picked.map((ratio) => (ratios.every(Number.isFinite) ? ratio.toFixed(3) : ""));
}

/**
 * @param {Result | null} result
 * @returns {string}
 */
function describe(result) {
  if (!result) return "  stack overflow";
  const waits = ["p50", "p99", "max"].map(
    (name) => (result[`${name}_cut`] ? ">=" : "") + (result[`${name}_us`] / 1e3).toFixed(2),
  );
  const { frames_per_s, bytes_per_s, peak_kib } = result;
  const others = [frames_per_s / 1e3, bytes_per_s / 1e6, peak_kib / 1024];
  return inColumns([...waits, ...others.map((n) => n.toFixed(1))]);
}

/** @type {(cells: string[]) => string} */
const inColumns = (cells) => cells.map((cell) => cell.padStart(11)).join("");

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !scenarios.some(({ scenario }) => scenario === name));
if (unknown) throw new Error(`no scenario is named '${unknown}'`);

const HEADS = ["p50 ms", "p99 ms", "max ms", "kframes/s", "MB/s", "MiB"];
process.stdout.write(`${"".padEnd(38)}${inColumns(HEADS)}  speed over the baseline\n`);
let csv = `scenario,decoder,milliseconds,runs,${COLUMNS},write_ns,turn_ns,${SPEEDS}\n`;
for (const s of scenarios.filter((s) => wanted.length === 0 || wanted.includes(s.scenario))) {
  const runs = brief ? 1 : s.runs;
  const turns = s.turnsNs ?? [undefined];
  const cases = s.decoders.flatMap((decoder) => turns.map((turnNs) => ({ ...s, decoder, turnNs })));
  const rounds = Array.from({ length: runs }, (_, round) => runRound(cases, round));
  cases.forEach(({ decoder, turnNs }, i) => {
    const result = medians(rounds.map((round) => round[i]));
    const cells = COLUMNS.map((key) => result?.[key].toFixed(0));
    const [speed, low, high] = speeds(rounds, i);
    const paired = [s.decoders[0], speed, low, high];
    csv += `${[s.scenario, decoder, s.ms, runs, ...cells, s.writeNs, turnNs, ...paired]}\n`;
    const range = i > 0 && runs > 1 ? `  ${speed} (${low} to ${high})` : "";
    const label = `${s.scenario} ${turnNs ? `of ${turnNs / 1000} us` : decoder}`;
    process.stdout.write(`${label.padEnd(38)}${describe(result)}${range}\n`);
  });
}
if (wanted.length === 0) {
  writeFileSync(RESULTS, csv);
  process.stdout.write(`>= marks a wait that the end of the run cut short. Wrote ${RESULTS}\n`);
}
