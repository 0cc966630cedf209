// Bad input, streams that stop early, and callbacks that throw.
"use strict";
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { once } = require("node:events");
const http = require("node:http");
const { PassThrough, Writable, addAbortSignal } = require("node:stream");
const { test } = require("node:test");
const { runInNewContext } = require("node:vm");
const HttpDuplex = require("docker-modem-5/lib/http_duplex.js");
const { demuxStream } = require("unmux");
const { KINDS, HI, codes, collector, demux, frame, repeat } = require("./common.js");
const { closed, until, watch } = require("./common.js");

const BOOM = frame(3, "boom\n");
const HALF = HI.subarray(0, 9);
const node = (script, input) =>
  spawnSync(process.execPath, ["-e", script], { input, encoding: "utf8" });

// A response that has sent one frame and stays open.
async function response(t, options, wrap = (stream) => stream) {
  const server = http.createServer((_, res) => res.write(HI)).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const request = http.get({ host: "127.0.0.1", port: server.address().port, ...options });
  const [stream] = await once(
    request.on("error", () => {}),
    "response",
  );
  const watched = watch(wrap(stream));
  await until(() => watched.out.size > 0);
  return { server, request, ...watched };
}

test("each fault has its offset, and comes after the bytes before it", async () => {
  for (const writes of KINDS) {
    const seen = [];
    const out = { write: (chunk) => seen.push(String(chunk)) };
    const onFault = (fault) => seen.push([fault.code, fault.offset]);
    const wire = Buffer.concat([HI, BOOM, frame(1, "a"), Buffer.from("nonsense"), HI]);
    await demuxStream(wire, out, null, { writes, onFault });
    assert.deepEqual(seen, ["hi\n", ["UNMUX_DAEMON_ERROR", 24], "a", ["UNMUX_MALFORMED", 33]]);
  }
});

test("a malformed stream is reported once, and still ends", async () => {
  const got = await demux([HI, Buffer.from("nonsense"), HI, HALF]);
  assert.deepEqual([String(got.out), codes(got.faults)], ["hi\n", ["UNMUX_MALFORMED"]]);
  assert.equal((await demux([Buffer.from("text")], { tty: false })).faults[0].offset, 0);
  const { faults } = await demux(["text", "more"]);
  assert.match(faults.join(), /^Error: the stream gives text, not bytes at offset 0$/);
});

test("a daemon's message is kept up to 64 KiB, also if it is cut", async () => {
  const { faults } = await demux([frame(3, "x".repeat(200000)), BOOM.subarray(0, 10)]);
  assert.equal(faults[0].message, `daemon error: ${"x".repeat(65536)} at offset 200008`);
  assert.match(faults[1].message, /daemon error: bo at/);
  assert.equal(faults[2].code, "UNMUX_TRUNCATED");
});

test("a caller written for docker-modem gets warnings, not a crash", () => {
  const script = `require("unmux").demuxStream(process.stdin, process.stdout, process.stderr)`;
  const { status, stdout, stderr } = node(script, Buffer.concat([BOOM, HALF]));
  assert.deepEqual([status, stdout], [0, "h"]);
  assert.match(stderr, /daemon error: boom[^]*truncated in a payload at offset 22/);
});

test("what onFault or an output throws is uncaught, and loses nothing", () => {
  for (const writes of KINDS) {
    const script = `process.on("uncaughtException", (error) => console.error(error.message));
      const out = { write(chunk) { process.stdout.write(chunk); throw new Error("write"); } };
      const onFault = () => { throw new Error("fault"); };
      require("unmux").demuxStream(process.stdin, out, null, { onFault, writes: "${writes}" });`;
    const { stdout, stderr } = node(script, Buffer.concat([HI, BOOM, HI, BOOM, HI]));
    assert.deepEqual([stdout, stderr], ["hi\nhi\nhi\n", "write\nfault\nwrite\nfault\nwrite\n"]);
  }
});

test("for a Buffer it rejects the promise, once all is written", async () => {
  const out = collector();
  const onFault = (fault) => assert.fail(fault);
  const done = demuxStream(Buffer.concat([BOOM, repeat(HI, 1000)]), out, null, { onFault });
  await assert.rejects(done, { code: "UNMUX_DAEMON_ERROR" });
  assert.equal(out.chunks.length, 1000);
});

test("a stream that fails gives up what had arrived, and then the cause", async () => {
  const { stream, out, faults } = watch();
  stream.write(repeat(HI, 50000));
  await until(() => out.size > 0);
  await closed(stream.destroy(new Error("reset")));
  assert.equal(String(out.bytes()), "hi\n".repeat(50000));
  assert.deepEqual([codes(faults), faults[0].cause.message], [["UNMUX_TRUNCATED"], "reset"]);
});

test("its error and close come even if an output is stalled for good, or fails", async () => {
  for (const write of [() => {}, (_chunk, _, done) => setImmediate(done, new Error("full"))]) {
    const output = new Writable({ write, autoDestroy: false }).on("error", () => {});
    const { stream, faults } = watch(undefined, {}, output);
    const seen = [];
    for (const event of ["error", "close"])
      stream.on(event, () => seen.push(event, faults.at(-1).code));
    stream.write(repeat(HI, 50000));
    await until(() => stream.readableDidRead);
    await closed(stream.destroy(new Error("reset")));
    assert.deepEqual(seen, ["error", "UNMUX_TRUNCATED", "close", "UNMUX_TRUNCATED"]);
  }
});

// Under Jest, none of Node's own errors is an instance of the package's Error.
test("a failure is reported even if its cause is no Error of this realm", async () => {
  for (const cause of [runInNewContext("new Error('reset')"), "reset"]) {
    const { stream, faults } = watch();
    await closed(stream.destroy(cause));
    assert.deepEqual(faults.map(String), ["Error: stream failed (reset) at offset 0"]);
  }
});

test("a stream that the caller stops between frames has no fault", async () => {
  for (const abort of [false, true]) {
    const controller = new AbortController();
    const { stream, out, faults } = watch(addAbortSignal(controller.signal, new PassThrough()));
    stream.write(HI);
    await until(() => out.size > 0);
    if (abort) controller.abort();
    else stream.destroy();
    await closed(stream);
    assert.deepEqual(faults, []);
  }
});

test("nor has one that it destroys in a backlog, whose whole frames are written", async () => {
  const stream = new PassThrough();
  const out = collector(() => stream.destroy());
  const { faults } = watch(stream, {}, out);
  stream.write(Buffer.concat([repeat(HI, 1000), HALF]));
  await closed(stream);
  assert.deepEqual([out.texts(), faults], [Array(1000).fill("hi\n"), []]);
});

test("an unfinished line is written even if the caller cuts a later frame", async () => {
  const stream = new PassThrough();
  const out = collector(() => stream.destroy());
  watch(stream, { writes: "lines" }, out);
  stream.write(Buffer.concat([repeat(HI, 1000), frame(1, "last"), HI.subarray(0, 4)]));
  await closed(stream);
  assert.equal(out.texts().at(-1), "last");
});

test("a stream that is destroyed while a frame is awaited is truncated", async () => {
  const { stream, out, faults } = watch();
  stream.write(HALF);
  await until(() => stream.readableLength === 0);
  await closed(stream.destroy());
  assert.deepEqual([out.texts(), codes(faults)], [["h"], ["UNMUX_TRUNCATED"]]);
});

test("an HTTP response that the caller stops has no fault", async (t) => {
  for (const how of ["signal", "request", "response"]) {
    const controller = new AbortController();
    const { request, stream, faults } = await response(t, { signal: controller.signal });
    if (how === "signal") controller.abort();
    else (how === "request" ? request : stream).destroy();
    await closed(stream);
    assert.deepEqual(faults, [], how);
  }
});

test("a daemon that dies between frames is a fault", async (t) => {
  const { server, stream, faults } = await response(t);
  server.closeAllConnections();
  await closed(stream);
  assert.deepEqual([codes(faults), faults[0].cause.code], [["UNMUX_TRUNCATED"], "ECONNRESET"]);
});

test("it is one too behind docker-modem's stream for stdin, which hides the error", async (t) => {
  const wrap = (stream) => new HttpDuplex({ writableEnded: false }, stream);
  const { server, faults } = await response(t, {}, wrap);
  server.closeAllConnections();
  await until(() => faults.length > 0);
  assert.deepEqual(codes(faults), ["UNMUX_TRUNCATED"]);
});
