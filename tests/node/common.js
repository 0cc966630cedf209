"use strict";
const { PassThrough, Readable, Writable } = require("node:stream");
const { test } = require("node:test");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { demuxStream } = require("unmux");

const KINDS = ["frames", "lines", "joined"];

// Makes a test of each row of a table.
function cases(title, check, rows) {
  for (const [name, row] of Object.entries(rows)) test(`${title} ${name}`, (t) => check(row, t));
}

function frame(stream, payload) {
  const header = Buffer.of(stream, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(Buffer.byteLength(payload), 4);
  return Buffer.concat([header, Buffer.from(payload)]);
}

const repeat = (bytes, count) => Buffer.alloc(bytes.length * count, bytes);

const HI = frame(1, "hi\n");
const ERR = frame(2, "e\n");
// More than one turn can write, and than an output holds.
const BACKLOG = repeat(HI, 30000);
const BACKLOG_TEXT = "hi\n".repeat(30000);

function cut(wire, nextSize) {
  const chunks = [];
  for (let at = 0; at < wire.length; at += chunks.at(-1).length) {
    chunks.push(wire.subarray(at, at + nextSize()));
  }
  return chunks;
}

// A stream of bytes that gives each chunk as one read, as a socket does.
const socketOf = (chunks) => Readable.from(chunks, { objectMode: false, highWaterMark: 0 });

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

function collector(onWrite = () => {}) {
  return {
    chunks: [],
    size: 0,
    bytes() {
      return Buffer.concat(this.chunks);
    },
    write(chunk) {
      this.chunks.push(chunk);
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

// The driver. `log` gets stdout's writes (unless `out` is given), the faults' codes and the stream's
// last events, in the order that the caller sees them. `done` settles when the stream is over.
function watch(stream = new PassThrough(), { out, ...options } = {}) {
  const log = [];
  const faults = [];
  const err = collector();
  out ??= collector((chunk) => log.push(String(chunk)));
  stream.on("end", () => log.push("end")).on("error", () => log.push("error"));
  const done = new Promise((resolve) => stream.on("end", resolve).on("close", resolve));
  function onFault(fault) {
    faults.push(fault);
    log.push(fault.code);
  }
  demuxStream(stream, out, err, { onFault, ...options });
  return { stream, out, err, faults, log, done };
}

const allDone = (calls) => Promise.all(calls.map((call) => call.done));

function destroyAll(calls) {
  for (const { stream } of calls) stream.destroy();
  return allDone(calls);
}

async function turns(count) {
  while (count-- > 0) await nextTurn();
}

async function until(condition) {
  while (!condition()) await nextTurn();
}

module.exports = { KINDS, HI, ERR, BACKLOG, BACKLOG_TEXT, cases, frame, repeat, cut, socketOf };
Object.assign(module.exports, { endless, collector, costlyLines, watch, allDone, destroyAll });
Object.assign(module.exports, { turns, until });
