// Usage: node-producer ... node host.js SETTINGS
// One run of one decoder. SETTINGS and the result that it prints are JSON.
"use strict";
const { readFileSync, writeSync } = require("node:fs");
const { Socket } = require("node:net");
const { performance } = require("node:perf_hooks");
const { Writable } = require("node:stream");
const decoders = require("./decoders.js");

/** @type {import("./main.js").Case & { file: string, graceMs: number }} */
const settings = JSON.parse(process.argv[2]);
const [quiet, busy, probeNs] = String(process.env.LOAD).split(" ").map(Number);
const [START_FD, FIRST_FD] = [3, 4];
const NEWLINE = 10;
const PROBE_PAYLOAD = 8;
const now = () => Number(process.hrtime.bigint());

/**
 * @param {Buffer} wire
 * @returns {Buffer[]} its payloads, in order
 */
function payloadsOf(wire) {
  const payloads = [];
  for (let at = 0; at < wire.length; at += 8 + wire.readUInt32BE(at + 4)) {
    payloads.push(wire.subarray(at + 8, at + 8 + wire.readUInt32BE(at + 4)));
  }
  return payloads;
}

const frames = payloadsOf(readFileSync(settings.file));
const expected = Buffer.concat(frames);
const twice = Buffer.concat([expected, expected]); // so that no chunk wraps
let [counted, uncounted] = [0, 0];

/**
 * Checks every byte, and visits every line: joining frames does not spare a decoder that cost.
 * @param {Buffer} chunk
 * @param {number} at
 * @returns {number} where the next chunk starts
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
  return (at + chunk.length) % expected.length;
}

/** @returns {void} */
function spendWriteCost() {
  for (const until = performance.now() + settings.writeNs / 1e6; performance.now() < until; );
}

/** @returns {Writable} */
function busySink() {
  const msPerByte = (1000 * busy) / settings.rate;
  let [at, owedMs] = [0, 0];
  return new Writable({
    write(chunk, _encoding, done) {
      at = check(chunk, at);
      if (settings.writeNs > 0) spendWriteCost();
      if (settings.rate === 0 || (owedMs += chunk.length * msPerByte) < 10) return done();
      setTimeout(done, owedMs);
      owedMs = 0;
    },
  });
}

const probes = Math.ceil(((settings.warmUpMs + settings.ms) * 1e6) / probeNs);
const answered = new Float64Array(probes).fill(Infinity);

/**
 * @param {number} probe the first of those that its connection carries
 * @returns {Writable}
 */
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
 * @param {number} unanswered the time to take for those that were not answered by `stop`
 * @returns {number[]} p50, p99 and the maximum, in microseconds
 */
function waits(unanswered) {
  const sorted = answered
    .map((time, i) => ((time < stop ? time : unanswered) - opened - i * probeNs) / 1e3)
    .subarray(Math.ceil((start - opened) / probeNs))
    .sort();
  return [0.5, 0.99, 1].map((share) => sorted[Math.ceil(sorted.length * share) - 1]);
}

/** @returns {never} */
function report() {
  const [least, most] = [waits(stop), waits(Infinity)];
  const bytesPerSecond = (counted * 1e9) / (end - start);
  /** @type {Record<string, number>} */
  const result = {
    bytes_per_s: bytesPerSecond,
    frames_per_s: (bytesPerSecond * frames.length) / expected.length,
    peak_kib: process.resourceUsage().maxRSS,
  };
  ["p50", "p99", "max"].forEach((name, i) => {
    result[`${name}_us`] = least[i];
    result[`${name}_cut`] = Number(most[i] > least[i]);
  });
  writeSync(1, JSON.stringify(result));
  process.exit();
}

/**
 * @param {number} time
 * @param {() => void} action
 * @returns {void}
 */
function at(time, action) {
  if (now() >= time) action();
  else if (time - now() < 2e6) setImmediate(at, time, action);
  else setTimeout(at, (time - now()) / 1e6 - 1, time, action);
}

const decode = decoders[settings.decoder](settings.turnNs);
/**
 * Making a socket is no part of a decoder's work, so it is done early. Nothing is read until then.
 * @param {number} index
 * @param {Writable} sink
 * @returns {() => void} what attaches the decoder
 */
function connect(index, sink) {
  const options = { fd: FIRST_FD + index, writable: false, manualStart: true };
  const socket = new Socket(options);
  return () => decode(socket, sink, sink);
}

for (let i = 0; i < quiet; i++) connect(i, quietSink(i))();
const backlogs = Array.from({ length: busy }, (_, i) => connect(quiet + i, busySink()));

// The load is on from `opened` to `stop`, and is measured from `start` to `end`. So the last probes
// have time to be answered.
const opened = now() + 20e6;
const start = opened + settings.warmUpMs * 1e6;
const end = start + settings.ms * 1e6;
const stop = end + settings.graceMs * 1e6;
writeSync(START_FD, BigUint64Array.of(BigInt(opened)));
at(opened, () => backlogs.forEach((attach) => attach()));
at(stop, report);
