// Usage: node-producer ... node host.js DECODER FILE BYTES_PER_SECOND
// One run of the backlog scenario. Prints its result as JSON. A rate of 0 is a consumer that keeps up.
"use strict";
const { readFileSync } = require("node:fs");
const { Socket } = require("node:net");
const { Writable } = require("node:stream");
const decoders = require("../peers/decoders.js");

const [name, file, rate] = process.argv.slice(2);
const [connections, start, end, probeNs] = String(process.env.WINDOW).split(" ").map(Number);
const QUIET_FD = 3;
const NEWLINE = 10;
const PROBE_PAYLOAD = 8;
const now = () => Number(process.hrtime.bigint());

/**
 * @param {Buffer} wire
 * @returns {Buffer} its payloads, in order
 */
function payloadsOf(wire) {
  const payloads = [];
  for (let at = 0; at < wire.length; at += 8 + wire.readUInt32BE(at + 4)) {
    payloads.push(wire.subarray(at + 8, at + 8 + wire.readUInt32BE(at + 4)));
  }
  return Buffer.concat(payloads);
}

const expected = payloadsOf(readFileSync(file));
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
    uncounted = 0;
  }
  return (at + chunk.length) % expected.length;
}

/** @returns {Writable} */
function busySink() {
  const msPerByte = (1000 * connections) / Number(rate);
  let [at, owedMs] = [0, 0];
  return new Writable({
    write(chunk, _encoding, done) {
      at = check(chunk, at);
      if (rate === "0" || (owedMs += chunk.length * msPerByte) < 10) return done();
      setTimeout(done, owedMs);
      owedMs = 0;
    },
  });
}

// Probes are timed from when they were due, and an unanswered one counts at its age.
const answered = new Float64Array(Math.ceil((end - start) / probeNs)).fill(end);
let probeBytes = 0;
const quietSink = new Writable({
  write(chunk, _encoding, done) {
    const first = Math.floor(probeBytes / PROBE_PAYLOAD);
    probeBytes += chunk.length;
    answered.fill(Math.min(now(), end), first, Math.floor(probeBytes / PROBE_PAYLOAD));
    done();
  },
});

/** @returns {void} */
function report() {
  if (now() < end) return void setTimeout(report, (end - now()) / 1e6);
  const waits = answered.map((time, i) => (time - start - i * probeNs) / 1e3).sort();
  const result = {
    p50_us: waits[Math.floor(waits.length * 0.5)],
    p99_us: waits[Math.floor(waits.length * 0.99)],
    max_us: waits[waits.length - 1],
    bytes_per_s: (counted * 1e9) / (end - start),
    peak_kib: process.resourceUsage().maxRSS,
  };
  process.stdout.write(JSON.stringify(result), () => process.exit());
}

const decode = decoders[name]();
for (let i = 0; i <= connections; i++) {
  const sink = i === 0 ? quietSink : busySink();
  decode(new Socket({ fd: QUIET_FD + i, writable: false }), sink, sink);
}
report();
