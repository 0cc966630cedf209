// Pausing, sharing and stopping a stream.
"use strict";
const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const { PassThrough, Readable, Writable } = require("node:stream");
const { test } = require("node:test");
const { runInNewContext } = require("node:vm");
const OldHttpDuplex = require("docker-modem-1/lib/http_duplex.js");
const HttpDuplex = require("docker-modem-5/lib/http_duplex.js");
const { demuxStream } = require("unmux");
const { KINDS, HI, BACKLOG, BACKLOG_TEXT, allDone, cases, collector } = require("./common.js");
const { cut, frame, repeat, socketOf, turns, until, watch } = require("./common.js");

const READS = cut(BACKLOG, () => 20000);
const WRITES = Array(30000).fill("hi\n");
const HALF = HI.subarray(0, 9);

// Each wraps a stream of bytes. docker-modem's wrappers are for attaching with stdin.
const STREAMS = {
  "Node's own stream": (source) => source,
  "a stream of objects": (source) => Readable.from(source),
  "docker-modem 5's": (source) => new HttpDuplex(null, source),
};

async function checkPause(wrap) {
  for (const endsAfter of [0, 1]) {
    const source = new Readable({ read() {} });
    const stream = wrap(source);
    const { out, log, done } = watch(stream, { out: collector(() => stream.pause()) });
    source.push(repeat(HI, 10));
    for (let writes = 0; writes < 10; writes++) {
      if (writes === endsAfter) source.push(null);
      stream.resume();
      await until(() => out.chunks.length > writes);
      await turns(3);
      assert.deepEqual([out.chunks.length, log], [writes + 1, []]);
      assert.ok(!stream.readableEnded);
    }
    stream.resume();
    await done;
  }
}

cases("pause() stops the writes at once, and holds back the end, of", checkPause, {
  ...STREAMS,
  "docker-modem 1's": (source) => new OldHttpDuplex(null, source),
});

async function checkPipe(wrap) {
  for (const pipedFirst of [true, false]) {
    const stream = wrap(socketOf(READS));
    const raw = collector();
    const file = new Writable({ write: (chunk, _, done) => setImmediate(done, raw.write(chunk)) });
    if (pipedFirst) stream.pipe(file);
    const { log } = watch(stream);
    if (!pipedFirst) stream.pipe(file);
    await once(file, "finish");
    assert.deepEqual(log, [...WRITES, "end"]);
    assert.ok(raw.bytes().equals(BACKLOG));
  }
}

cases("a slow pipe and the outputs each get all of", checkPipe, STREAMS);

test("a stream that was paused stays so, but another reader neither pauses nor robs it", async () => {
  const paused = watch(socketOf([HI]).pause());
  await turns(5);
  assert.deepEqual(paused.log, []);
  paused.stream.resume();
  const listened = watch(socketOf([HI]).on("readable", () => listened.stream.read()));
  await allDone([paused, listened]);
  for (const { log } of [paused, listened]) assert.deepEqual(log, ["hi\n", "end"]);
});

test("several calls on one stream each get all of it", async () => {
  const stream = socketOf(READS);
  const calls = KINDS.map((writes) => watch(stream, { writes }));
  await allDone(calls);
  for (const { log } of calls) assert.equal(log.join(""), `${BACKLOG_TEXT}end`);
});

test("a later call starts where the stream has got to", async () => {
  const { stream, out } = watch();
  stream.write(Buffer.concat([HI, HI.subarray(0, 5)]));
  await until(() => out.size > 0);
  const { log } = watch(stream);
  await once(stream.end(Buffer.concat([HI.subarray(5), HI])), "end");
  assert.deepEqual(log, ["hi\n", "hi\n", "end"]);
});

test("each write runs in the asynchronous context of its own stream's call", async () => {
  const storage = new AsyncLocalStorage();
  const seen = new Set();
  const start = (name) =>
    demuxStream(BACKLOG, { write: () => seen.add(`${name} in ${storage.getStore()}`) });
  await Promise.all(["a", "b"].map((name) => storage.run(name, start, name)));
  storage.disable();
  assert.deepEqual([...seen].sort(), ["a in a", "b in b"]);
});

// It is stopped soon after the first write: in a backlog, or else while it waits for more.
async function checkStop({ reads, writes, paused, cause, expected }) {
  const { stream, out, log, faults, done } = watch(new PassThrough(), { writes });
  stream.write(Buffer.concat(reads));
  await until(() => out.size > 0);
  if (paused) stream.pause();
  stream.destroy(cause);
  await done;
  assert.deepEqual(log, expected);
  if (!cause || faults.length === 0) return;
  assert.match(faults[0].message, /^stream failed \(reset\) at offset/);
  assert.equal(faults[0].cause, cause);
}

cases("what had arrived is written before the last events of a stream that", checkStop, {
  // Under Jest, none of Node's own errors is an instance of the package's Error.
  "fails, with an Error of another realm": {
    reads: [BACKLOG],
    cause: runInNewContext("new Error('reset')"),
    expected: [...WRITES, "UNMUX_TRUNCATED", "error"],
  },
  "fails, with a string": {
    reads: [HI],
    cause: "reset",
    expected: ["hi\n", "UNMUX_TRUNCATED", "error"],
  },
  "is aborted between frames": {
    reads: [HI],
    cause: new DOMException("aborted", "AbortError"),
    expected: ["hi\n", "error"],
  },
  "is destroyed while it waits for the rest of a frame": {
    reads: [HI, HALF],
    expected: ["hi\n", "h", "UNMUX_TRUNCATED"],
  },
  "is paused and destroyed in a backlog, save a cut frame": {
    reads: [BACKLOG, HALF],
    paused: true,
    expected: WRITES,
  },
  "is destroyed in a backlog, with its unfinished line": {
    reads: [BACKLOG, frame(1, "last"), HI.subarray(0, 4)],
    writes: "lines",
    expected: [...WRITES, "last"],
  },
});
