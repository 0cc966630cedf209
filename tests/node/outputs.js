// Outputs that are slow, shared, unread or closed.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { PassThrough, Writable } = require("node:stream");
const { text } = require("node:stream/consumers");
const { test } = require("node:test");
const timers = require("node:timers");
const zlib = require("node:zlib");
const { demuxStream } = require("unmux");
const { KINDS, HI, ERR, BACKLOG, BACKLOG_TEXT, cases, collector } = require("./common.js");
const {
  destroyAll,
  endless,
  frame,
  repeat,
  socketOf,
  turns,
  until,
  watch,
} = require("./common.js");

const Old = createRequire(require.resolve("docker-modem-5"))("readable-stream"); // version 3
const BLOCK = frame(1, "x".repeat(32768));
const LIMIT = 32 << 20;

require("node:v8").setFlagsFromString("--expose-gc");
const collectGarbage = require("node:vm").runInNewContext("gc");

// The package's seconds pass only when a test says so.
const intervals = new Set();
timers.setInterval = (tick) => {
  const timer = { tick, unref() {} };
  intervals.add(timer);
  return timer;
};
timers.clearInterval = (timer) => intervals.delete(timer);

async function secondsUntil(condition) {
  for (let second = 0; !condition(second); second++) {
    await turns(10);
    for (const timer of [...intervals]) timer.tick();
  }
}

const seconds = (count) => secondsUntil((second) => second === count);

// It finishes a write only when the test lets it, after a few idle turns.
function stuck(Kind = Writable) {
  const callbacks = [];
  const output = new Kind({
    write(chunk, _, done) {
      output.got.write(chunk);
      callbacks.push(done);
    },
  });
  output.got = collector();
  output.release = async (error) => {
    await until(() => callbacks.length > 0);
    await turns(5);
    callbacks.shift()(error);
  };
  return output;
}

test("a stuck output stops the reading, and nothing is lost when it moves", async () => {
  const line = `${"0123456789".repeat(100)}\n`;
  for (const [writes, Kind] of [...KINDS.map((kind) => [kind]), ["frames", Old.Writable]]) {
    const { stream, out } = watch(endless(repeat(frame(1, line), 16)), {
      writes,
      out: stuck(Kind),
    });
    while (out.got.size < 1e6) {
      await out.release();
      assert.ok(stream.supplied - out.got.size < 400000);
    }
    assert.deepEqual(out.got.bytes(), Buffer.alloc(out.got.size, line));
    stream.destroy();
  }
});

test("every stream that shares a slow output gets through", async () => {
  const out = stuck();
  const names = [..."abcdefghijklmnop"];
  const calls = names.map((name) => watch(endless(frame(1, name.repeat(20000))), { out }));
  while (out.got.chunks.length < 200) {
    await out.release();
    assert.ok(out.listenerCount("drain") <= 1);
  }
  assert.equal(new Set(out.got.chunks.slice(100).map((chunk) => chunk[0])).size, names.length);
  await destroyAll(calls);
});

test("a message beside 200 backlogs waits in proportion to its size", async () => {
  let ahead = 0;
  let arrived = 0;
  const line = (letter) => frame(1, `${letter.repeat(99)}\n`);
  const out = new Writable({
    highWaterMark: 16384,
    writev(writes, done) {
      for (const { chunk } of writes) {
        if (String(chunk)[0] === "m") arrived++;
        else ahead += chunk.length;
      }
      turns(40).then(() => done()); // long enough for every stream to be served
    },
  });
  const read = repeat(line("b"), 600);
  const backlogs = Array.from({ length: 200 }, () => watch(endless(read), { out }));
  const { stream } = watch(undefined, { out });
  await until(() => ahead > 500000);
  for (const lines of [70, 150, 600]) {
    ahead = arrived = 0;
    stream.write(repeat(line("m"), lines));
    await until(() => arrived === lines);
    assert.ok(ahead < 100000 + 5 * 100 * lines, `${ahead} bytes went ahead of ${lines} lines`);
  }
  await destroyAll(backlogs);
});

test("a full output takes a quiet stream's whole message, but not a stream of them", async () => {
  const { stream, out } = watch(undefined, { out: stuck() });
  out.write(Buffer.alloc(out.writableHighWaterMark));
  const taken = () => out.writableLength - out.writableHighWaterMark;
  for (let message = 1; message <= 100; message++) {
    stream.write(repeat(HI, 40));
    await until(() => taken() >= 120);
    await turns(5);
  }
  assert.ok(taken() <= 8192);
  stream.destroy();
});

async function checkLoss([make, close]) {
  const stream = socketOf([BACKLOG, BACKLOG, ERR]);
  const { out, err, log } = watch(stream, { out: make().on("error", () => {}) });
  await until(() => out.errored || out.writableLength >= out.writableHighWaterMark);
  await close(out);
  await secondsUntil(() => log.includes("end"));
  assert.deepEqual([String(err.bytes()), log], ["e\n", ["UNMUX_OUTPUT_LOST", "end"]]);
}

cases("it is one fault, and the stream goes on, if an output", checkLoss, {
  "is ended while it is full": [stuck, (out) => out.end()],
  "is destroyed while it is full": [stuck, (out) => out.destroy()],
  "of readable-stream 3 is ended": [() => stuck(Old.Writable), (out) => out.end()],
  "of readable-stream 3 is destroyed": [() => stuck(Old.Writable), (out) => out.destroy()],
  "is ended while nobody reads it": [() => new PassThrough(), (out) => out.end()],
  "fails and never closes": [
    () => fs.createWriteStream("/dev/full", { autoClose: false }),
    (out) => until(() => out.errored),
  ],
});

test("so it is if one object is both outputs, and closes with room to spare", async () => {
  const codes = [];
  const both = new Writable({ write: () => both.destroy() });
  const onFault = (fault) => codes.push(fault.code);
  await demuxStream(Buffer.concat([HI, HI, ERR]), both, both, { onFault });
  assert.deepEqual(codes, ["UNMUX_OUTPUT_LOST"]);
});

// Returns the faults' codes. The stream is destroyed as soon as it has been read.
async function stopAfter(read, out, weakRefs = []) {
  const { stream, log, done } = watch(socketOf([read]), { out });
  weakRefs.push(new WeakRef(stream), new WeakRef(read.buffer));
  await until(() => stream.readableDidRead);
  stream.destroy();
  await done;
  return log.filter((event) => event !== "end");
}

test("100 streams that are destroyed at shutdown give a shared gzip all that had arrived", async () => {
  const gzip = zlib.createGzip();
  const zipped = gzip.toArray();
  const read = repeat(frame(1, "x".repeat(1000)), 60);
  const codes = await Promise.all(Array.from({ length: 100 }, () => stopAfter(read, gzip)));
  gzip.end();
  assert.deepEqual([zlib.gunzipSync(Buffer.concat(await zipped)).length, codes.flat()], [6e6, []]);
});

test("behind a stuck output they stop at the limit, and are freed like an idle stream", async () => {
  const out = stuck();
  const weakRefs = [new WeakRef(watch().stream)];
  const stop = () => stopAfter(repeat(frame(1, "x".repeat(9992)), 64), out, weakRefs);
  const codes = await Promise.all(Array.from({ length: 100 }, stop));
  assert.deepEqual(new Set(codes.flat()), new Set(["UNMUX_OUTPUT_LOST"]));
  assert.ok(out.writableLength < LIMIT);
  await turns(100);
  collectGarbage();
  assert.equal(weakRefs.filter((each) => each.deref()).length, 0);

  const clean = watch(socketOf([frame(1, "unfinished")]), { out, writes: "lines" });
  await clean.done;
  assert.deepEqual(clean.log, ["end"], "the limit took a line from a stream that ended cleanly");

  while (out.writableLength > LIMIT - 2e6) await out.release();
  assert.deepEqual(await stop(), [], "what the output has taken is still counted");
});

async function checkNoWait([make, options]) {
  const [out, end = out] = make();
  await watch(socketOf([BACKLOG, BACKLOG]), { out, ...options }).done;
  out.end();
  assert.equal(await text(end), BACKLOG_TEXT.repeat(2));
}

const piped = (first) => [first, first.pipe(new PassThrough())];

cases("an output that is read only after the end gets everything at once:", checkNoWait, {
  "a PassThrough": [() => [new PassThrough()]],
  "one piped to another": [() => piped(new PassThrough())],
  "one of readable-stream 3": [() => [new Old.PassThrough()]],
  "that one piped": [() => piped(new Old.PassThrough())],
  "any, with backPressure: false": [
    () => [new PassThrough().on("readable", () => {})],
    { backPressure: false },
  ],
});

test("any other gets it in time, even if it took some before", async () => {
  const { out, log } = watch(socketOf([BACKLOG, BACKLOG]), { out: stuck() });
  await out.release();
  await secondsUntil(() => log.length > 0);
  assert.deepEqual([out.writableLength, log], [2 * BACKLOG_TEXT.length - 3, ["end"]]);
});

test("one that never takes anything holds a bounded amount, and is reported once", async () => {
  const { stream, out, log, done } = watch(endless(BLOCK), { out: stuck() });
  await secondsUntil(() => log.length > 0);
  await seconds(40);
  assert.ok(out.writableLength < LIMIT + 100000);
  assert.deepEqual(log, ["UNMUX_OUTPUT_STALLED"]);
  stream.destroy(new Error("reset"));
  await done;
  assert.deepEqual(log.slice(1), ["UNMUX_OUTPUT_LOST", "UNMUX_TRUNCATED", "error"]);
});

test("one that goes on after a pause is slow, and is given no more in later pauses", async () => {
  const { stream, out } = watch(endless(BLOCK), { out: stuck() });
  await secondsUntil(() => out.writableLength > 200000);
  await out.release();
  await seconds(1);
  await out.release();
  const held = out.writableLength;
  await seconds(25);
  assert.equal(out.writableLength, held);
  stream.destroy();
});

test("backPressure: true waits for any output", async () => {
  const out = new PassThrough();
  const { log, done } = watch(socketOf([BACKLOG, BACKLOG]), { out, backPressure: true });
  await until(() => out.writableNeedDrain);
  await seconds(40);
  assert.deepEqual(log, []);
  out.resume();
  await done;
});
