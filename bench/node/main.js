// Runs the backlog scenario inside Node.js for each decoder, and writes the medians.
"use strict";
const { execFileSync, spawnSync } = require("node:child_process");
const { writeFileSync } = require("node:fs");

/** @typedef {{ scenario: string, workload: string, ms: number, rate: number, runs: number }} Scenario */
/** @typedef {Record<string, number>} Result */

const RESULTS = "build/results/node.csv";
const COLUMNS = ["p50_us", "p99_us", "max_us", "bytes_per_s", "peak_kib"];
const WARM_UP_MS = 700;
const ALL = Object.keys(require("../peers/decoders.js"));
// Behind a slow consumer, docker-modem 5.0.7 takes gigabytes within a second.
const SAFE = ["docker-modem-1.0.9", "unmux"];
const brief = Boolean(process.env.BRIEF);

/** @type {Scenario[]} */
const scenarios = [
  { scenario: "backlog", workload: "logs", ms: 2000, rate: 0, runs: 3 },
  { scenario: "tiny", workload: "tiny", ms: 2000, rate: 0, runs: 1 },
  { scenario: "slow-consumer", workload: "logs", ms: 1000, rate: 5e6, runs: 1 },
  { scenario: "slow-consumer-longer", workload: "logs", ms: 4000, rate: 5e6, runs: 1 },
];

/**
 * @param {string} decoder
 * @param {Scenario} scenario
 * @returns {Result | null} null if a peer overflowed its stack
 */
function run(decoder, { workload, ms, rate }) {
  const file = `build/peers/${workload}.bin`;
  writeFileSync(file, execFileSync("build/unmux-gen", [workload, "--size", "512K"]));
  const host = [process.execPath, `${__dirname}/host.js`, decoder, file, rate];
  const args = [file, WARM_UP_MS, brief ? ms / 20 : ms, ...host].map(String);
  const { status, stdout, stderr } = spawnSync("build/node-producer", args, { encoding: "utf8" });
  if (status === 0) return JSON.parse(stdout);
  if (decoder !== "unmux" && stderr.includes("Maximum call stack")) return null;
  throw new Error(`${decoder} failed:\n${stderr}`);
}

/**
 * @param {(Result | null)[]} runs
 * @returns {number[]} one for each column, or none if any run failed
 */
function medians(runs) {
  const results = runs.filter((result) => result !== null);
  if (results.length < runs.length) return [];
  return COLUMNS.map((key) => results.map((r) => r[key]).sort((a, b) => a - b)[runs.length >> 1]);
}

let csv = `scenario,decoder,milliseconds,runs,${COLUMNS}\n`;
for (const s of scenarios) {
  const runs = brief ? 1 : s.runs;
  const decoders = s.rate > 0 ? SAFE : ALL;
  console.log(`\n${s.scenario}: ${s.workload} for ${s.ms} ms`);
  const rounds = Array.from({ length: runs }, () => decoders.map((decoder) => run(decoder, s)));
  const rows = decoders.map((decoder, i) => {
    const values = medians(rounds.map((round) => round[i]));
    const cells = COLUMNS.map((_, column) => values[column]?.toFixed(0));
    csv += `${[s.scenario, decoder, s.ms, runs, ...cells]}\n`;
    const [p50, p99, , rate, peak] = values;
    const shown = {
      "p50 ms": p50 / 1e3,
      "p99 ms": p99 / 1e3,
      "MB/s": rate / 1e6,
      MiB: peak / 1024,
    };
    const rounded = Object.entries(shown).map(([key, n]) => [key, Number(n.toPrecision(3))]);
    return [decoder, values.length > 0 ? Object.fromEntries(rounded) : { fault: "stack overflow" }];
  });
  console.table(Object.fromEntries(rows));
}
writeFileSync(RESULTS, csv);
console.log(`Wrote ${RESULTS}`);
