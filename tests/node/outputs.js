// Outputs that are slow, shared, unread or closed.
"use strict";
const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { PassThrough, Writable } = require("node:stream");
const { text } = require("node:stream/consumers");
const { test } = require("node:test");
const timers = require("node:timers");
const zlib = require("node:zlib");
const { demuxStream } = require("unmux");
const { KINDS, HI, ERR, codes, collector, endless, frame, repeat } = require("./common.js");
const { closed, collectGarbage, socketOf, turns, until, watch } = require("./common.js");

const Old = createRequire(require.resolve("docker-modem-5"))("readable-stream"); // version 3
const MANY = repeat(HI, 30000);
const ALL = "hi\n".repeat(30000);
const BLOCK = frame(1, "x".repeat(32768));
const LIMIT = 32 << 20;

// Makes each of the package's seconds last 10 turns of the loop.
function hurry(t) {
  t.mock.method(timers, "setInterval", (tick) => {
    const timer = { unref() {} };
    (async () => {
      for (await turns(10); !timer.cleared && !t.signal.aborted; await turns(10)) tick();
    })();
    return timer;
  });
  t.mock.method(timers, "clearInterval", (timer = {}) => {
    timer.cleared = true;
    clearInterval(timer); // an earlier test's is a real one
  });
}

const seconds = (count) => turns(10 * count);

// It finishes a write only when the test lets it, after a few idle turns.
function stuck(got, Kind = Writable) {
  const callbacks = [];
  const output = new Kind({
    write(chunk, _, done) {
      got.write(chunk);
      callbacks.push(done);
    },
  });
  output.release = async () => {
    await until(() => callbacks.length > 0);
    await turns(5);
    callbacks.shift()();
  };
  return output;
}

test("a stuck consumer stops the reading, and nothing is lost when it moves", async (t) => {
  const line = `${"0123456789".repeat(100)}\n`;
  const cases = [...KINDS.map((writes) => [writes, Writable]), ["frames", Old.Writable]];
  for (const [writes, Kind] of cases) {
    const [stream, got] = [endless(repeat(frame(1, line), 16)), collector()];
    const slow = stuck(got, Kind);
    t.after(() => stream.destroy());
    demuxStream(stream, slow, slow, { writes });
    while (got.size < 1e6) {
      await slow.release();
      assert.ok(stream.supplied - got.size < 400000);
    }
    assert.deepEqual(got.bytes(), Buffer.alloc(got.size, line));
  }
});

test("every stream that shares a slow output gets through", async () => {
  const got = collector();
  const slow = stuck(got);
  const streams = [..."abcdefghijklmnop"].map((name) => endless(frame(1, name.repeat(20000))));
  for (const stream of streams) demuxStream(stream, slow);
  while (got.chunks.length < 200) {
    await slow.release();
    assert.ok(slow.listenerCount("drain") <= 1);
  }
  assert.equal(new Set(got.chunks.slice(100).map((chunk) => chunk[0])).size, streams.length);
  for (const stream of streams) stream.destroy();
});

test("a message beside 200 backlogs waits in proportion to its size", async (t) => {
  let ahead = 0;
  let arrived = 0;
  const line = (letter) => frame(1, `${letter.repeat(99)}\n`);
  const shared = new Writable({
    highWaterMark: 16384,
    writev(writes, done) {
      for (const { chunk } of writes) {
        if (String(chunk)[0] === "m") arrived++;
        else ahead += chunk.length;
      }
      turns(40).then(() => done()); // long enough for every stream to be served
    },
  });
  const backlogs = Array.from({ length: 200 }, () => endless(repeat(line("b"), 600)));
  t.after(() => Promise.all(backlogs.map((each) => closed(each.destroy()))));
  for (const stream of backlogs) watch(stream, {}, shared);
  const { stream } = watch(undefined, {}, shared);
  await until(() => ahead > 500000);
  for (const lines of [70, 150, 600]) {
    ahead = arrived = 0;
    stream.write(repeat(line("m"), lines));
    await until(() => arrived === lines);
    assert.ok(ahead < 100000 + 5 * 100 * lines, `${ahead} bytes went ahead of ${lines} lines`);
  }
});

test("a full output takes a quiet stream's whole message, but not a stream of them", async (t) => {
  t.mock.method(timers, "setInterval", () => {}); // no second passes
  const stalled = new Writable({ write() {} });
  stalled.write(Buffer.alloc(stalled.writableHighWaterMark));
  const { stream } = watch(undefined, {}, stalled);
  const taken = () => stalled.writableLength - stalled.writableHighWaterMark;
  for (let message = 1; message <= 100; message++) {
    stream.write(repeat(HI, 40));
    await turns(message === 1 ? 200 : 5);
    if (message === 1) assert.equal(taken(), 120);
  }
  assert.ok(taken() <= 8192);
  await closed(stream.destroy());
});

test("an output that ends or closes early holds nobody up, and is one fault", async (t) => {
  hurry(t);
  const outputs = [() => new Writable({ write() {} }), () => new Old.Writable({ write() {} })];
  for (const make of outputs) {
    for (const how of ["end", "destroy"]) {
      const stream = socketOf([MANY, MANY, ERR]);
      const { out, err, faults } = watch(stream, { backPressure: true }, make());
      await until(() => out.writableLength >= out.writableHighWaterMark);
      out[how]();
      await once(stream, "end");
      assert.deepEqual([err.texts(), codes(faults)], [["e\n"], ["UNMUX_OUTPUT_LOST"]]);
    }
  }
});

test("so is a transform that is ended while it is full and unread", async () => {
  const { stream, out, faults } = watch(undefined, {}, new PassThrough());
  stream.write(repeat(MANY, 3));
  await until(() => out.writableNeedDrain);
  out.end();
  await once(stream.end(HI), "end");
  assert.deepEqual(codes(faults), ["UNMUX_OUTPUT_LOST"]);
});

test("an output that closes with room to spare is one fault, also as both outputs", async () => {
  const faults = [];
  const both = new Writable({ write: () => both.destroy() });
  const stream = socketOf([HI, HI, ERR]);
  demuxStream(stream, both, both, { onFault: (fault) => faults.push(fault) });
  await once(stream, "end");
  assert.deepEqual(codes(faults), ["UNMUX_OUTPUT_LOST"]);
});

test("an output that fails and never closes holds nobody up", async (t) => {
  hurry(t);
  const full = fs.createWriteStream("/dev/full", { autoClose: false });
  const unmarked = new Writable({
    write: () => until(() => unmarked.writableNeedDrain).then(() => unmarked.emit("error", "no")),
  });
  t.after(() => full.destroy());
  for (const output of [full, unmarked]) {
    const failure = once(output, "error");
    const calls = [1, 2, 3].map(() => watch(socketOf([MANY, MANY, ERR]), {}, output));
    await Promise.all([failure, ...calls.map(({ stream }) => once(stream, "end"))]);
    for (const { err } of calls) assert.deepEqual(err.texts(), ["e\n"]);
  }
  assert.ok(full.writableLength < MANY.length);
  await once(watch(socketOf([MANY]), {}, full).stream, "end");
});

test("streams that are destroyed behind a stalled output are freed, with their reads", async () => {
  const stalled = new Writable({ write() {} });
  stalled.write(Buffer.alloc(stalled.writableHighWaterMark));
  const lost = new Set();
  const remains = await Promise.all(
    Array.from({ length: 100 }, async () => {
      const read = repeat(frame(1, "x".repeat(9992)), 64);
      const onFault = (fault) => lost.add(fault.code);
      const { stream } = watch(socketOf([read]), { onFault }, stalled);
      await until(() => stream.readableDidRead);
      await closed(stream.destroy());
      return [new WeakRef(stream), new WeakRef(read.buffer)];
    }),
  );
  await collectGarbage();
  assert.equal(remains.flat().filter((each) => each.deref()).length, 0);
  assert.ok(stalled.writableLength < LIMIT);
  assert.deepEqual([...lost], ["UNMUX_OUTPUT_LOST"]);
});

test("100 streams that are destroyed at shutdown give a shared gzip all that had arrived", async () => {
  const gzip = zlib.createGzip();
  const zipped = gzip.toArray();
  const calls = Array.from({ length: 100 }, () => watch(undefined, {}, gzip));
  for (const { stream } of calls) stream.write(repeat(frame(1, "x".repeat(1000)), 60));
  await Promise.all(calls.map(({ stream }) => closed(stream.destroy())));
  gzip.end();
  assert.equal(zlib.gunzipSync(Buffer.concat(await zipped)).length, 100 * 60000);
  assert.deepEqual(
    calls.flatMap(({ faults }) => faults),
    [],
  );
});

test("an output that is read only after the end gets everything, with no waiting", async (t) => {
  t.mock.method(timers, "setInterval", () => {});
  const alone = (output) => [output, output];
  const piped = (output) => [output, output.pipe(new PassThrough())];
  for (const Kind of [PassThrough, Old.PassThrough]) {
    for (const [output, end] of [alone(new Kind()), piped(new Kind())]) {
      const stream = socketOf([repeat(frame(2, "e".repeat(100)), 10000)]);
      demuxStream(stream, null, output);
      await once(stream, "end");
      output.end();
      assert.equal(await text(end), "e".repeat(1000000));
    }
  }
});

test("so, in time, does any other output that waits for the end", async (t) => {
  hurry(t);
  const got = collector();
  const stream = socketOf([MANY, MANY]);
  const ended = once(stream, "end");
  const output = new Writable({
    write(chunk, _, done) {
      got.write(chunk);
      if (got.chunks.length === 100) ended.then(() => done());
      else done();
    },
  });
  const { faults } = watch(stream, {}, output);
  await ended;
  await once(output.end(), "finish");
  assert.deepEqual([String(got.bytes()), faults], [ALL + ALL, []]);
});

test("one that never takes anything holds a bounded amount, and is reported", async (t) => {
  hurry(t);
  const output = new Writable({ write() {} });
  const { stream, faults } = watch(endless(BLOCK), {}, output);
  await until(() => faults.length > 0);
  await seconds(40);
  assert.ok(output.writableLength < LIMIT + 100000);
  assert.deepEqual(codes(faults), ["UNMUX_OUTPUT_STALLED"]);
  stream.destroy();
});

test("one that goes on after a pause is slow, and is given no more in later pauses", async (t) => {
  hurry(t);
  const output = stuck(collector());
  const { stream } = watch(endless(BLOCK), {}, output);
  await until(() => output.writableLength > 200000);
  await output.release();
  await seconds(3);
  const held = output.writableLength;
  await seconds(15);
  assert.ok(held < LIMIT / 2 && output.writableLength <= held, `it holds ${held}`);
  stream.destroy();
});

test("backPressure: true waits for any output, and false for none", async (t) => {
  hurry(t);
  const waiting = watch(socketOf([MANY, MANY]), { backPressure: true }, new PassThrough());
  await seconds(40);
  assert.deepEqual([waiting.stream.readableEnded, waiting.faults], [false, []]);
  waiting.out.resume();
  await once(waiting.stream, "end");

  t.mock.method(timers, "setInterval", () => {});
  const output = new Writable({ write() {} });
  await once(watch(socketOf([MANY, MANY]), { backPressure: false }, output).stream, "end");
  assert.equal(output.writableLength, 2 * ALL.length);
});
