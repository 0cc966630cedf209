// What each write holds, and what bad input gives.
"use strict";
const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const { PassThrough, Readable } = require("node:stream");
const { test } = require("node:test");
const modem = require("docker-modem-5").prototype;
const { demuxStream } = require("unmux");
const { KINDS, HI, ERR, BACKLOG, BACKLOG_TEXT, allDone, cases, collector } = require("./common.js");
const { cut, frame, repeat, socketOf, watch } = require("./common.js");

const BOOM = frame(3, "boom\n");
const NONSENSE = Buffer.from("nonsense");
const EUROS = "€".repeat(50000);
const LONGEST = "x".repeat(4 << 20);

async function demux(reads, options) {
  const call = watch(Readable.from(reads), options);
  await call.done;
  return call;
}

async function checkLog({ reads, kinds = KINDS, options, log, messages = [] }) {
  for (const writes of kinds) {
    const got = await demux(reads, { writes, ...options });
    assert.deepEqual(got.log, [...log, "end"], writes);
    messages.forEach((message, i) => {
      assert.equal(got.faults[i].message, message);
      assert.ok(message.endsWith(` ${got.faults[i].offset}`));
    });
  }
}

cases("the caller sees", checkLog, {
  "a TTY's output as it was read": {
    reads: ["$ ", EUROS, "\r\n"].map((text) => Buffer.from(text)),
    kinds: ["frames"],
    log: ["$ ", EUROS, "\r\n"],
  },
  "a frame or a line whole up to 4 MiB": {
    reads: [frame(1, LONGEST)],
    kinds: ["frames", "lines"],
    log: [LONGEST],
  },
  "whole lines, however frames and reads cut them": {
    reads: cut(Buffer.concat([frame(1, "a\nb"), ERR, frame(1, EUROS), frame(1, "\n\nc")]), () => 7),
    kinds: ["lines"],
    log: ["a\n", `b${EUROS}\n`, "\n", "c"],
  },
  "each fault after the bytes before it, and nothing after a bad header": {
    reads: [Buffer.concat([HI, BOOM, frame(1, "a"), NONSENSE, HI]), HI.subarray(0, 9)],
    log: ["hi\n", "UNMUX_DAEMON_ERROR", "a", "UNMUX_MALFORMED"],
    messages: ["daemon error: boom at offset 24", "unknown stream in a header at offset 33"],
  },
  "64 KiB of a daemon's message, and one that is cut": {
    reads: [frame(3, "x".repeat(200000)), BOOM.subarray(0, 10)],
    log: ["UNMUX_DAEMON_ERROR", "UNMUX_DAEMON_ERROR", "UNMUX_TRUNCATED"],
    messages: [
      `daemon error: ${"x".repeat(65536)} at offset 200008`,
      "daemon error: bo at offset 200018",
    ],
  },
  "text as malformed, if there is no TTY": {
    reads: [NONSENSE],
    options: { tty: false },
    log: ["UNMUX_MALFORMED"],
  },
  "that a stream has an encoding": {
    reads: ["text", "more"],
    log: ["UNMUX_MALFORMED"],
    messages: ["the stream gives text, not bytes at offset 0"],
  },
});

test("a frame or a line of more than 4 MiB comes in parts", async () => {
  for (const writes of ["frames", "lines"]) {
    const { out } = await demux([frame(1, LONGEST.repeat(3))], { writes });
    assert.equal(out.size, 3 * LONGEST.length);
    assert.ok(out.chunks.every((chunk) => chunk.length <= LONGEST.length + 65536));
  }
});

test("a long line keeps only its first prefix, or one over 8000 bytes is a fault", async () => {
  const text = "a".repeat(16384);
  for (const size of [40, 4097, 8000, 8001, 40000]) {
    const prefix = `${"2026-01-02T03:04:05.123456789Z task=".padEnd(size - 1, "x")} `;
    const reads = [text, text, "b\n"].map((fragment) => frame(1, prefix + fragment));
    const { log, faults } = await demux(reads, {
      writes: "lines",
      timestamps: true,
      details: true,
    });
    if (size <= 8000) assert.deepEqual(log, [`${prefix}${text}${text}b\n`, "end"]);
    else assert.deepEqual([log[0], faults.length], ["UNMUX_LONG_PREFIX", 1]);
  }
});

async function writesOf(decode, stream) {
  const writes = [];
  const output = (name) => ({ write: (chunk) => writes.push([name, chunk]) });
  decode(stream, output("out"), output("err"));
  await once(stream, "end");
  return writes;
}

test("well-formed streams, cut anywhere, give docker-modem's writes in its order", async () => {
  let state = 1;
  function random(below) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  }
  for (let round = 0; round < 300; round++) {
    const longest = [2, 20, 300, 70000][round % 4];
    const frames = Array.from({ length: 1 + random(longest > 300 ? 6 : 150) }, () => {
      const pattern = Buffer.from(Array.from({ length: 61 }, () => random(2) * random(256)));
      return frame(1 + random(2), Buffer.alloc(random(longest), pattern));
    });
    const wire = Buffer.concat(frames);
    const widest = Math.max([1, 9, 200, wire.length][random(4)], wire.length >> 9);
    const reads = cut(wire, () => 1 + random(widest));
    const expected = await writesOf(modem.demuxStream, Readable.from(reads));
    const stream = random(2) ? Readable.from(reads) : socketOf(reads);
    assert.equal(expected.length, frames.length);
    assert.deepEqual(await writesOf(demuxStream, stream), expected, `round ${round}`);
  }
});

test("every capture gives its output and end state, whole and in scraps", async () => {
  const capture = (name) => fs.readFileSync(`corpus/captures/${name}`);
  const faults = { truncated: "UNMUX_TRUNCATED", "daemon-error": "UNMUX_DAEMON_ERROR" };
  for (const row of capture("MANIFEST.tsv").toString().trim().split("\n").slice(1)) {
    const [name, , , , end] = row.split("\t");
    if (end === "not-a-stream") continue;
    const wire = capture(`${name}.bin`);
    const scraps = [...cut(wire.subarray(0, 300), () => 1), wire.subarray(300)];
    const start = Buffer.from(name.endsWith("cut-payload") ? "1" : "");
    const tty = /lookalike|short-ctl/.test(name) || undefined;
    for (const writes of KINDS) {
      for (const reads of [[wire], scraps]) {
        const got = await demux(reads, { tty, writes, out: collector() });
        assert.deepEqual(got.out.bytes(), Buffer.concat([capture(`${name}.stdout`), start]), name);
        assert.deepEqual(got.err.bytes(), capture(`${name}.stderr`), name);
        assert.deepEqual(got.log, faults[end] ? [faults[end], "end"] : ["end"], name);
      }
    }
  }
});

test("streams that take turns write by write keep their own pieces, while the queue grows", async () => {
  for (const writes of ["frames", "lines"]) {
    const calls = [1, 30, 700].map((width) => {
      const lines = Array.from({ length: 300 }, (_, n) => `${String(n).repeat(width)}\n`);
      const stream = socketOf(cut(Buffer.concat(lines.map((line) => frame(1, line))), () => 9000));
      const out = collector(() => {
        setImmediate(() => stream.resume());
        stream.pause();
        watch();
      });
      return { lines, ...watch(stream, { writes, out }) };
    });
    await allDone(calls);
    for (const { lines, out } of calls) assert.deepEqual(out.chunks.map(String), lines);
  }
});

test("joined frames make few writes, and keep wire order in one output", async () => {
  const both = collector();
  await demuxStream(repeat(Buffer.concat([HI, ERR]), 5000), both, both, { writes: "joined" });
  assert.equal(String(both.bytes()), "hi\ne\n".repeat(5000));
  assert.ok(both.chunks.length < 50);
});

test("a Buffer gives a promise, even with an output that nobody reads yet", async () => {
  const out = new PassThrough();
  await demuxStream(Buffer.alloc(0), out);
  await demuxStream(new Uint8Array([9, ...BACKLOG]).subarray(1), out);
  assert.equal((await out.end().toArray()).join(""), BACKLOG_TEXT);
});

test("it rejects with what a callback threw, once all is written", async () => {
  const out = collector();
  const done = demuxStream(Buffer.concat([BOOM, BACKLOG]), out, null, { onFault: assert.fail });
  await assert.rejects(done, { code: "UNMUX_DAEMON_ERROR" });
  assert.equal(String(out.bytes()), BACKLOG_TEXT);
});

test("a kind of write that does not exist is named", () => {
  assert.throws(() => demuxStream(HI, null, null, { writes: "line" }), /TypeError.*not line$/);
});
