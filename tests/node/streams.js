// Pausing a stream, and sharing it.
"use strict";
const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const net = require("node:net");
const { Readable, Writable } = require("node:stream");
const { test } = require("node:test");
const { Worker } = require("node:worker_threads");
const OldHttpDuplex = require("docker-modem-1/lib/http_duplex.js");
const HttpDuplex = require("docker-modem-5/lib/http_duplex.js");
const { demuxStream } = require("unmux");
const { KINDS, HI, collector, cut, frame, repeat } = require("./common.js");
const { collectGarbage, socketOf, turns, until, watch } = require("./common.js");

const MANY = repeat(HI, 30000);
const ALL = "hi\n".repeat(30000);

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

test("a paused stream that the caller destroys still writes what had arrived", async () => {
  const stream = socketOf([MANY]);
  const out = collector(() => stream.pause().destroy());
  const { faults } = watch(stream, {}, out);
  await once(stream, "close");
  assert.deepEqual([String(out.bytes()), faults], [ALL, []]);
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
