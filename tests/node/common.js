"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { PassThrough, Readable, Writable } = require("node:stream");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");
const { demuxStream } = require("unmux");

const KINDS = ["frames", "lines", "joined"];

const generate = (...args) => execFileSync("build/unmux-gen", args, { maxBuffer: 1 << 30 });
const capture = (name) => fs.readFileSync(`corpus/captures/${name}`);
const repeat = (bytes, count) => Buffer.alloc(bytes.length * count, bytes);
const codes = (faults) => faults.map((fault) => fault.code);

function frame(stream, payload) {
  const header = Buffer.of(stream, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(Buffer.byteLength(payload), 4);
  return Buffer.concat([header, Buffer.from(payload)]);
}

function cut(wire, nextSize) {
  const chunks = [];
  for (let at = 0; at < wire.length; at += chunks.at(-1).length) {
    chunks.push(wire.subarray(at, at + nextSize()));
  }
  return chunks;
}

// A stream of bytes that gives each chunk as one read, as a socket does.
const socketOf = (chunks) => Readable.from(chunks, { objectMode: false, highWaterMark: 0 });

function collector(onWrite = () => {}) {
  const chunks = [];
  return {
    chunks,
    size: 0,
    bytes: () => Buffer.concat(chunks),
    texts: () => chunks.map(String),
    write(chunk) {
      chunks.push(chunk);
      this.size += chunk.length;
      onWrite(chunk);
    },
  };
}

// Takes 6 µs for each line, as a logger might, and passes the bytes to a collector.
function costlyLines(got) {
  return new Writable({
    write(chunk, _, done) {
      const lines = String(chunk).split("\n").length - 1;
      const until = performance.now() + lines * 0.006;
      while (performance.now() < until);
      got.write(chunk);
      done();
    },
  });
}

// Starts on a stream that the test goes on to drive.
function watch(stream = new PassThrough(), options = {}, out = collector()) {
  const [err, faults] = [collector(), []];
  demuxStream(stream, out, err, { onFault: (fault) => faults.push(fault), ...options });
  return { stream, out, err, faults };
}

// Returns what had been written at the moment that the stream's `end` reached the caller.
function demux(chunks, options) {
  const stream = Readable.from(chunks);
  return new Promise((resolve) => {
    stream.on("end", () => {
      const writes = [...out.chunks];
      resolve({ out: out.bytes(), err: err.bytes(), writes, faults: [...faults] });
    });
    const { out, err, faults } = watch(stream, options);
  });
}

function endless(chunk) {
  const stream = new Readable({
    read() {
      stream.supplied += chunk.length;
      this.push(chunk);
    },
  });
  stream.supplied = 0;
  return stream;
}

async function turns(count) {
  while (count-- > 0) await nextTurn();
}

async function until(condition) {
  while (!condition()) await nextTurn();
}

async function collectGarbage() {
  setFlagsFromString("--expose-gc");
  await turns(100);
  runInNewContext("gc")();
}

const closed = (stream) => new Promise((resolve) => stream.on("close", resolve));
const [HI, ERR] = [frame(1, "hi\n"), frame(2, "e\n")];

module.exports = { KINDS, HI, ERR, generate, capture, repeat, codes, frame, cut, socketOf };
Object.assign(module.exports, { collector, watch, demux, endless, turns, until });
Object.assign(module.exports, { closed, collectGarbage, costlyLines });
