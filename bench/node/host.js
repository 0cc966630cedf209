// Usage: node-producer ... node host.js SETTINGS
// One run of one decoder. SETTINGS and the result that it prints are JSON.
"use strict";
const { readFileSync, writeSync } = require("node:fs");
const { Socket } = require("node:net");
const { performance } = require("node:perf_hooks");
const { Writable } = require("node:stream");
const decoders = require("../peers/decoders.js");

/** @type {import("./main.js").Case & { file: string, graceMs: number }} */
const settings = JSON.parse(process.argv[2]);
const [quiet, busy, probeNs] = String(process.env.LOAD).split(" ").map(Number);
const [START_FD, FIRST_FD] = [3, 4];
const NEWLINE = 10;
const PROBE_PAYLOAD = 8;
const now = () => Number(process.hrtime.bigint());

const wire = readFileSync(settings.file);
/** @type {Buffer[]} */
const payloads = [];
for (let at = 0; at < wire.length; at += 8 + wire.readUInt32BE(at + 4)) {
  payloads.push(wire.subarray(at + 8, at + 8 + wire.readUInt32BE(at + 4)));
}
const expected = Buffer.concat(payloads);
const twice = Buffer.concat([expected, expected]); // so that no chunk wraps
let counted = 0;
let uncounted = 0;

/**
 * Checks every byte, and visits every line: joining frames does not spare a decoder that cost.
 * @type {(chunk: Buffer, at: number) => void}
 */
function check(chunk, at) {
  if (chunk.compare(twice, at, at + chunk.length) !== 0) {
    throw new Error("wrong result: a byte differs from what was sent");
  }
  for (let i = 0; i < chunk.length; ) i = chunk.indexOf(NEWLINE, i) + 1 || chunk.length;
  // Reading the clock for every frame would slow the decoders that write every frame.
  if ((uncounted += chunk.length) >= 4096) {
    const time = now();
    if (time >= start && time < end) counted += uncounted;
    if (time >= stop) report(); // a greedy decoder would keep the timer waiting
    uncounted = 0;
  }
}

function spendWriteCost() {
  for (const until = performance.now() + settings.writeNs / 1e6; performance.now() < until; );
}

/** @returns {Writable} */
function busySink() {
  const msPerByte = (1000 * busy) / settings.rate;
  let at = 0;
  let owedMs = 0;
  return new Writable({
    write(chunk, _encoding, done) {
      check(chunk, at);
      at = (at + chunk.length) % expected.length;
      if (settings.writeNs > 0) spendWriteCost();
      if (settings.rate === 0 || (owedMs += chunk.length * msPerByte) < 10) return done();
      setTimeout(done, owedMs);
      owedMs = 0;
    },
  });
}

const probes = Math.ceil(((settings.warmUpMs + settings.ms) * 1e6) / probeNs);
const answered = new Float64Array(probes).fill(Infinity);

/** @type {(probe: number) => Writable} Takes the first probe that its connection carries. */
function quietSink(probe) {
  let bytes = 0;
  return new Writable({
    write(chunk, _encoding, done) {
      for (bytes += chunk.length; bytes >= PROBE_PAYLOAD; bytes -= PROBE_PAYLOAD) {
        if (probe < answered.length) answered[probe] = now();
        probe += quiet;
      }
      done();
    },
  });
}

/**
 * Probes are timed from when they were due.
 * @param {number} share of the probes
 * @param {number} unanswered the time to take for those that were not answered by `stop`
 * @returns {number} the longest wait among them, in microseconds
 */
function wait(share, unanswered) {
  const sorted = answered
    .map((time, i) => ((time < stop ? time : unanswered) - opened - i * probeNs) / 1e3)
    .subarray(Math.ceil((start - opened) / probeNs))
    .sort();
  return sorted[Math.ceil(sorted.length * share) - 1];
}

function report() {
  const bytesPerSecond = (counted * 1e9) / (end - start);
  /** @type {import("./main.js").Result} */
  const result = {
    bytes_per_s: bytesPerSecond,
    frames_per_s: (bytesPerSecond * payloads.length) / expected.length,
    peak_kib: process.resourceUsage().maxRSS,
  };
  for (const [name, share] of Object.entries({ p50: 0.5, p99: 0.99, max: 1 })) {
    result[`${name}_us`] = wait(share, stop);
    result[`${name}_cut`] = Number(wait(share, Infinity) > wait(share, stop));
  }
  writeSync(1, JSON.stringify(result));
  process.exit();
}

const decode = decoders[settings.decoder]();
if (settings.turnNs) module.require("unmux/queue.js").turnNs = settings.turnNs;

// Making a socket is no part of a decoder's work, so it is done early. Nothing is read until then.
const attachers = Array.from({ length: quiet + busy }, (_, i) => {
  const options = { fd: FIRST_FD + i, writable: false, manualStart: true };
  const socket = new Socket(options);
  const sink = i < quiet ? quietSink(i) : busySink();
  return () => decode(socket, sink, sink);
});
for (const attach of attachers.slice(0, quiet)) attach();

// The load is on from `opened` to `stop`, and is measured from `start` to `end`. So the last probes
// have time to be answered.
const opened = now() + 20e6;
const start = opened + settings.warmUpMs * 1e6;
const end = start + settings.ms * 1e6;
const stop = end + settings.graceMs * 1e6;
writeSync(START_FD, BigUint64Array.of(BigInt(opened)));
setTimeout(() => attachers.slice(quiet).forEach((attach) => attach()), (opened - now()) / 1e6);
setTimeout(report, (stop - now()) / 1e6);
