// Pausing, back-pressure, and sharing a stream or an output.
"use strict";
const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const { PassThrough, Readable, Writable } = require("node:stream");
const { test } = require("node:test");
const { Worker } = require("node:worker_threads");
const OldHttpDuplex = require("docker-modem-1/lib/http_duplex.js");
const HttpDuplex = require("docker-modem-5/lib/http_duplex.js");
const { demuxStream } = require("unmux");
const { KINDS, HI, ERR, collector, cut, endless, frame, repeat } = require("./common.js");
const { closed, collectGarbage, socketOf, turns, until, watch } = require("./common.js");

const MANY = repeat(HI, 30000);
const ALL = "hi\n".repeat(30000);

// It finishes a write only when the test lets it, after a few idle turns.
function stuck(got) {
  const callbacks = [];
  const output = new Writable({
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

test("two calls on one stream each get all of it", async () => {
  const stream = socketOf(cut(MANY, () => 10000));
  const calls = KINDS.map((writes) => watch(stream, { writes }));
  await once(stream, "end");
  for (const { out, faults } of calls) assert.deepEqual([String(out.bytes()), faults], [ALL, []]);
});

test("a later call starts where the stream has got to", async () => {
  const { stream, out } = watch();
  stream.write(Buffer.concat([HI, HI.subarray(0, 5)]));
  await until(() => out.size > 0);
  const later = watch(stream);
  await once(stream.end(Buffer.concat([HI.subarray(5), HI])), "end");
  assert.deepEqual([later.out.texts(), later.faults], [["hi\n", "hi\n"], []]);
});

test("the caller's own data listener gets each byte once", async () => {
  for (const source of [socketOf, Readable.from]) {
    const [stream, raw] = [source(cut(MANY, () => 50000)), collector()];
    const { out } = watch(stream.on("data", (chunk) => raw.write(chunk)));
    await once(stream, "end");
    assert.ok(raw.bytes().equals(MANY));
    assert.equal(String(out.bytes()), ALL);
  }
});

test("pause() stops the writes at once, and holds back the end, until resume()", async (t) => {
  const server = net.createServer((socket) => socket.end(repeat(HI, 100))).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const stream = net.connect(server.address().port, "127.0.0.1");
  const out = collector(() => stream.pause());
  watch(stream, {}, out);
  for (let count = 1; count < 100; count++) {
    await until(() => out.chunks.length >= count);
    await turns(3);
    assert.deepEqual([out.chunks.length, stream.readableEnded], [count, false]);
    stream.resume();
  }
  await until(() => out.chunks.length === 100);
  await once(stream.resume(), "end");
});

test("an end that arrives after the last read waits for the last write", async () => {
  const makers = [
    (source) => source,
    (source) => new OldHttpDuplex(null, source),
    (source) => new HttpDuplex(null, source),
  ];
  for (const make of makers) {
    const source = new Readable({ read() {} });
    const stream = make(source);
    const out = collector(() => out.chunks.length === 1 && stream.pause());
    const ended = once(stream, "end");
    watch(stream, {}, out);
    source.push(repeat(HI, 100));
    await until(() => out.size > 0);
    source.push(null);
    await turns(5);
    assert.equal(out.chunks.length, 1);
    stream.resume();
    await ended;
    assert.equal(out.chunks.length, 100);
  }
});

test("a stream that was paused beforehand stays so", async () => {
  const { stream, out } = watch(socketOf([HI]).pause());
  await turns(5);
  assert.equal(out.size, 0);
  await once(stream.resume(), "end");
  assert.deepEqual(out.texts(), ["hi\n"]);
});

test("a call from a listener for readable is no pause", async () => {
  const [stream, out] = [socketOf([HI]), collector()];
  stream.once("readable", () => demuxStream(stream, out));
  await once(stream, "end");
  assert.deepEqual(out.texts(), ["hi\n"]);
});

test("a paused stream that the caller destroys writes no more", async () => {
  const stream = socketOf([MANY]);
  const out = collector(() => stream.pause().destroy());
  const { faults } = watch(stream, {}, out);
  await once(stream, "close");
  assert.deepEqual([out.texts(), faults], [["hi\n"], []]);
});

test("a stuck consumer stops the reading, and nothing is lost when it moves", async () => {
  const line = `${"0123456789".repeat(100)}\n`;
  for (const writes of KINDS) {
    const [stream, got] = [endless(repeat(frame(1, line), 16)), collector()];
    const slow = stuck(got);
    demuxStream(stream, slow, slow, { writes });
    while (got.size < 1e6) {
      await slow.release();
      assert.ok(stream.supplied - got.size < 400000);
    }
    assert.deepEqual(got.bytes(), Buffer.alloc(got.size, line));
    slow.destroy();
    stream.pause().destroy();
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
  for (const stream of streams) stream.pause().destroy();
});

test("a full output takes a quiet stream's whole message, but not a stream of them", async () => {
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
});

test("an output that closes while it is full no longer holds the stream up", async () => {
  const { stream, out } = watch(socketOf([repeat(MANY, 3)]), {}, new PassThrough());
  await until(() => out.writableNeedDrain);
  await turns(20);
  assert.equal(stream.readableEnded, false);
  out.destroy();
  await once(stream, "end");
});

test("nor does one that fails and never closes", async (t) => {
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
  for (const stop of [(stream) => stream.destroy(), (stream) => stream.pause().destroy()]) {
    const stalled = new Writable({ write() {} });
    stalled.write(Buffer.alloc(stalled.writableHighWaterMark));
    const remains = await Promise.all(
      Array.from({ length: 100 }, async () => {
        const read = repeat(frame(1, "x".repeat(992)), 64);
        const { stream } = watch(socketOf([read]), {}, stalled);
        await until(() => stream.readableDidRead);
        await turns(20);
        await closed(stop(stream));
        return [new WeakRef(stream), new WeakRef(read.buffer)];
      }),
    );
    await collectGarbage();
    assert.equal(remains.flat().filter((each) => each.deref()).length, 0);
    assert.ok(stalled.writableLength < 1.2 * 2 ** 20);
    assert.equal(stalled.listenerCount("drain"), 0);
  }
});

test("an output that is only full gets all that a destroyed stream had read", async () => {
  const { stream, out } = watch(socketOf([MANY]), {}, new PassThrough({ highWaterMark: 16384 }));
  await until(() => out.writableNeedDrain);
  await closed(stream.destroy());
  assert.equal(String(Buffer.concat(await out.end().toArray())), ALL);
});

test("without back-pressure, an output can wait for the end to be read", async () => {
  const options = { backPressure: false };
  const { stream, out } = watch(socketOf([repeat(MANY, 3)]), options, new PassThrough());
  await once(stream, "end");
  assert.equal(String(Buffer.concat(await out.end().toArray())), ALL.repeat(3));
});

test("docker-modem's own stream, for attaching with stdin, can be paused and ends last", async () => {
  const stream = new HttpDuplex(null, socketOf(cut(MANY, () => 10000)));
  const out = collector(() => out.chunks.length === 100 && stream.pause());
  const { faults } = watch(stream, {}, out);
  await until(() => out.chunks.length >= 100);
  await turns(5);
  assert.equal(out.chunks.length, 100);
  await once(stream.resume(), "end");
  assert.deepEqual([String(out.bytes()), faults], [ALL, []]);
});

test("a stream that is also piped to a slow output gives all of itself to both", async () => {
  const makers = [(source) => source, (source) => new HttpDuplex(null, source)];
  for (const make of makers) {
    for (const pipedFirst of [true, false]) {
      const [stream, raw] = [make(socketOf(cut(MANY, () => 20000))), collector()];
      const file = new Writable({
        highWaterMark: 16384,
        write: (chunk, _, done) => setImmediate(done, raw.write(chunk)),
      });
      if (pipedFirst) stream.pipe(file);
      const { out, faults } = watch(stream);
      if (!pipedFirst) stream.pipe(file);
      await once(file, "finish");
      assert.deepEqual([out.chunks.length, faults], [30000, []]);
      assert.ok(raw.bytes().equals(MANY));
    }
  }
});

test("each write runs in the asynchronous context of its own stream's call", async () => {
  const [storage, seen] = [new AsyncLocalStorage(), new Set()];
  const start = (name) =>
    demuxStream(MANY, { write: () => seen.add(`${name} in ${storage.getStore()}`) });
  await Promise.all(["a", "b"].map((name) => storage.run(name, start, name)));
  storage.disable();
  assert.deepEqual([...seen].sort(), ["a in a", "b in b"]);
});

test("a write may start another decoder", async () => {
  const [inner, started] = [collector(), []];
  const outer = collector((chunk) => started.push(demuxStream(chunk, inner)));
  await demuxStream(repeat(frame(1, HI), 3000), outer);
  await Promise.all(started);
  assert.equal(String(inner.bytes()), "hi\n".repeat(3000));
});

test("a stream that is dropped while it waits is collected", async () => {
  const dropped = new WeakRef(watch().stream);
  dropped.deref().write(HI.subarray(0, 9));
  await until(() => dropped.deref().readableLength === 0);
  await collectGarbage();
  assert.equal(dropped.deref(), undefined);
});

test("a worker has a queue of its own, and may exit with streams still queued", async () => {
  const script = `const { Readable } = require("stream");
    const stream = new Readable({ read() { this.push(Buffer.alloc(100000, "x")); } });
    require("unmux").demuxStream(stream, { write: () => process.exit(7) });`;
  assert.deepEqual(await once(new Worker(script, { eval: true }), "exit"), [7]);
});
