"use strict";
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { PassThrough, Readable, Writable } = require("node:stream");
const { test } = require("node:test");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { Worker } = require("node:worker_threads");
const { demuxStream } = require("unmux");

const HI = Buffer.from("\x01\0\0\0\0\0\0\x03hi\n");
const ERR = Buffer.from("\x02\0\0\0\0\0\0\x02e\n");
const TURN = 65536;

const generate = (...args) => execFileSync("build/unmux-gen", args, { maxBuffer: 1 << 30 });
const capture = (name) => fs.readFileSync(`corpus/captures/${name}`);

function collector() {
  const chunks = [];
  return {
    size: 0,
    bytes: () => Buffer.concat(chunks),
    write(chunk) {
      chunks.push(chunk);
      this.size += chunk.length;
    },
  };
}

// Returns what had been written at the moment that the stream's `end` reached the caller.
function demux(chunks, options) {
  const stream = Readable.from(chunks);
  const [out, err, faults] = [collector(), collector(), []];
  return new Promise((resolve) => {
    stream.on("end", () => resolve({ out: out.bytes(), err: err.bytes(), faults: [...faults] }));
    demuxStream(stream, out, err, { onFault: (fault) => faults.push(fault), ...options });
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

test("every capture gives its output and end state, whole and in scraps", async () => {
  const codes = { truncated: ["UNMUX_TRUNCATED"], "daemon-error": ["UNMUX_DAEMON_ERROR"] };
  for (const row of capture("MANIFEST.tsv").toString().trim().split("\n").slice(1)) {
    const [name, , , , end] = row.split("\t");
    if (end === "not-a-stream") continue;
    const wire = capture(`${name}.bin`);
    const scraps = [...wire.subarray(0, 300)].map((byte) => Buffer.of(byte));
    const cut = Buffer.from(name.endsWith("cut-payload") ? "1" : "");
    for (const chunks of [[wire], [...scraps, wire.subarray(300)]]) {
      const got = await demux(chunks, /lookalike|short-ctl/.test(name) ? { tty: true } : {});
      assert.deepEqual(got.out, Buffer.concat([capture(`${name}.stdout`), cut]), name);
      assert.deepEqual(got.err, capture(`${name}.stderr`), name);
      assert.deepEqual(
        got.faults.map((fault) => fault.code),
        codes[end] ?? [],
        name,
      );
    }
  }
});

test("a bad header is reported once with its offset, and the stream still ends", async () => {
  const got = await demux([HI, Buffer.from("nonsense"), HI]);
  assert.equal(got.out.toString(), "hi\n");
  assert.deepEqual(
    got.faults.map((f) => [f.code, f.offset]),
    [["UNMUX_MALFORMED", 11]],
  );
  assert.equal((await demux([Buffer.from("text")], { tty: false })).faults[0].offset, 0);
  assert.match((await demux(["text"])).faults[0].message, /text, not bytes/);
});

test("a caller written for docker-modem gets warnings, not a crash", () => {
  const script = `const stream = new (require("stream").PassThrough)();
    require("unmux").demuxStream(stream, process.stdout, process.stderr);
    stream.end(Buffer.from("\\x03\\0\\0\\0\\0\\0\\0\\x04boom\\x01\\0\\0\\0\\0\\0\\0\\x09hi"));`;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-e", script], {
    encoding: "utf8",
  });
  assert.deepEqual([status, stdout], [0, "hi"]);
  assert.match(stderr, /daemon error: boom[^]*truncated in a payload at offset 22/);
});

test("a stream that fails gives up its buffered bytes, and then the cause", async () => {
  const [stream, out, faults] = [new PassThrough(), collector(), []];
  demuxStream(stream, out, null, { onFault: (fault) => faults.push(fault) });
  stream.write(HI);
  stream.destroy(new Error("reset"));
  await nextTurn();
  assert.equal(out.bytes().toString(), "hi\n");
  assert.deepEqual(
    faults.map((f) => [f.code, f.cause.message]),
    [["UNMUX_TRUNCATED", "reset"]],
  );
});

test("one output for both streams keeps wire order", async () => {
  const [stream, both] = [Readable.from(Buffer.concat([HI, ERR, HI])), collector()];
  demuxStream(stream, both, both);
  await once(stream, "end");
  assert.equal(both.bytes().toString(), "hi\ne\nhi\n");
  const script = `require("unmux").demuxStream(process.stdin, process.stdout, process.stderr)`;
  const input = Buffer.concat([HI, ERR, HI]);
  const piped = execFileSync("sh", ["-c", '"$0" -e "$1" 2>&1', process.execPath, script], {
    input,
  });
  assert.equal(piped.toString(), "hi\ne\nhi\n");
});

test("backlogs of tiny frames share one budget, and a quiet stream goes first", async () => {
  const tiny = generate("tiny", "--size", "1M");
  const busy = Array.from({ length: 32 }, () => ({ stream: endless(tiny), out: collector() }));
  const total = () => busy.reduce((sum, { out }) => sum + out.size, 0);
  const [quiet, heard] = [new PassThrough(), collector()];
  for (const { stream, out } of busy) demuxStream(stream, out, out);
  demuxStream(quiet, heard);
  for (let turn = 0; turn < 320; turn++) {
    const [before, probe] = [total(), turn > 64];
    const expected = heard.size + (probe ? 3 : 0);
    if (probe) quiet.write(HI);
    await nextTurn();
    assert.ok(total() - before <= TURN);
    assert.equal(heard.size, expected);
  }
  const sizes = busy.map(({ out }) => out.size);
  assert.ok(Math.min(...sizes) > 4 * TURN && Math.max(...sizes) - Math.min(...sizes) <= TURN);
  for (const { stream } of busy) stream.destroy();
});

test("a stuck consumer stops the reading, and nothing is lost when it moves", async () => {
  const wire = generate("logs", "--size", "16K");
  const payload = execFileSync("build/unmux", ["--stderr", "-"], { input: wire });
  const [stream, got] = [endless(wire), collector()];
  let release;
  const slow = new Writable({
    write(chunk, _, done) {
      got.write(chunk);
      release = done;
    },
  });
  demuxStream(stream, slow, slow);
  for (let step = 0; step < 50; step++) {
    for (let turn = 0; turn < 10; turn++) await nextTurn();
    assert.ok(stream.supplied - (got.size * wire.length) / payload.length < 4 * TURN);
    release();
  }
  assert.ok(got.size > 25 * payload.length);
  assert.deepEqual(got.bytes(), Buffer.alloc(got.size, payload));
  stream.destroy();
});

test("an output that closes while it is full no longer holds the stream up", async () => {
  const [stream, unread] = [Readable.from(generate("logs")), new PassThrough()];
  demuxStream(stream, unread);
  while (!unread.writableNeedDrain) await nextTurn();
  await nextTurn();
  assert.equal(stream.readableEnded, false);
  unread.destroy();
  await once(stream, "end");
});

test("a worker has a queue of its own, and may exit with streams still queued", async () => {
  const script = `const { Readable } = require("stream");
    const stream = new Readable({ read() { this.push(Buffer.alloc(100000, "x")); } });
    require("unmux").demuxStream(stream, { write: () => process.exit(7) });`;
  assert.deepEqual(await once(new Worker(script, { eval: true }), "exit"), [7]);
});

test("the tarball installs and runs in another folder, with no download", (t) => {
  const cwd = fs.mkdtempSync(`${require("node:os").tmpdir()}/unmux-`);
  t.after(() => fs.rmSync(cwd, { recursive: true }));
  const tarball = fs.realpathSync(`build/unmux-${require("unmux/package.json").version}.tgz`);
  fs.writeFileSync(`${cwd}/package.json`, "{}");
  execFileSync("npm", ["install", "--offline", "--silent", tarball], { cwd });
  const script = 'require("unmux").demuxStream(process.stdin, process.stdout, process.stderr)';
  const env = { ...process.env, NODE_PATH: "" };
  const input = capture("d20-exec-interleaved.bin");
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", script], { cwd, env, input });
  assert.deepEqual(stdout, capture("d20-exec-interleaved.stdout"));
  assert.deepEqual(stderr, capture("d20-exec-interleaved.stderr"));
});
