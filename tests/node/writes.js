// What each write holds.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { once } = require("node:events");
const { PassThrough, Readable } = require("node:stream");
const { test } = require("node:test");
const modem = require("docker-modem-5").prototype;
const { demuxStream } = require("unmux");
const { KINDS, HI, ERR, capture, codes, collector, cut, demux } = require("./common.js");
const { frame, repeat, socketOf, until, watch } = require("./common.js");

const LONGEST = 4 << 20;

function seeded(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

async function writesOf(decode, stream) {
  const writes = [];
  const output = (name) => ({ write: (chunk) => writes.push([name, chunk]) });
  decode(stream, output("out"), output("err"));
  await once(stream, "end");
  return writes;
}

test("well-formed streams, cut anywhere, give docker-modem's writes in its order", async () => {
  for (let seed = 1; seed <= 300; seed++) {
    const random = seeded(seed * 7919);
    const longest = [2, 20, 300, 70000][seed % 4];
    const frames = Array.from({ length: 1 + random(longest > 300 ? 6 : 150) }, () => {
      const pattern = Buffer.from(Array.from({ length: 61 }, () => random(2) * random(256)));
      return frame(1 + random(2), Buffer.alloc(random(longest), pattern));
    });
    const wire = Buffer.concat(frames);
    const widest = Math.max([1, 9, 200, wire.length][random(4)], wire.length >> 9);
    const chunks = cut(wire, () => 1 + random(widest));
    const expected = await writesOf(modem.demuxStream, Readable.from(chunks));
    const stream = random(2) ? Readable.from(chunks) : socketOf(chunks);
    assert.equal(expected.length, frames.length);
    assert.deepEqual(await writesOf(demuxStream, stream), expected, `seed ${seed}`);
  }
});

test("every capture gives its output and end state, whole and in scraps", async () => {
  const faults = { truncated: ["UNMUX_TRUNCATED"], "daemon-error": ["UNMUX_DAEMON_ERROR"] };
  for (const row of capture("MANIFEST.tsv").toString().trim().split("\n").slice(1)) {
    const [name, , , , end] = row.split("\t");
    if (end === "not-a-stream") continue;
    const wire = capture(`${name}.bin`);
    const scraps = [...cut(wire.subarray(0, 300), () => 1), wire.subarray(300)];
    const start = Buffer.from(name.endsWith("cut-payload") ? "1" : "");
    const tty = /lookalike|short-ctl/.test(name) || undefined;
    for (const writes of KINDS) {
      for (const chunks of [[wire], scraps]) {
        const got = await demux(chunks, { tty, writes });
        assert.deepEqual(got.out, Buffer.concat([capture(`${name}.stdout`), start]), name);
        assert.deepEqual(got.err, capture(`${name}.stderr`), name);
        assert.deepEqual(codes(got.faults), faults[end] ?? [], name);
      }
    }
  }
});

test("eight streams into one output tear no line", async () => {
  const output = collector();
  const lines = (id) => Array.from({ length: 5000 }, (_, n) => `stream ${id} line ${n}\n`);
  const streams = Array.from({ length: 8 }, (_, id) =>
    socketOf(cut(Buffer.concat(lines(id).map((line) => frame(1, line))), () => 65536)),
  );
  for (const stream of streams) demuxStream(stream, output, output);
  await Promise.all(streams.map((stream) => once(stream, "end")));
  const got = String(output.bytes()).split(/(?<=\n)/);
  assert.equal(got.length, 40000);
  streams.forEach((_, id) => {
    const own = got.filter((line) => line.startsWith(`stream ${id} `));
    assert.deepEqual(own, lines(id));
  });
});

test("streams that stop after each write keep their own pieces, while the queue grows", async () => {
  for (const writes of ["frames", "lines"]) {
    const calls = [1, 30, 700].map((width) => {
      const lines = Array.from({ length: 300 }, (_, n) => `${String(n).repeat(width)}\n`);
      const stream = socketOf(cut(Buffer.concat(lines.map((line) => frame(1, line))), () => 9000));
      const out = collector(() => {
        setImmediate(() => stream.resume());
        stream.pause();
        watch();
      });
      return { lines, ...watch(stream, { writes }, out) };
    });
    await Promise.all(calls.map(({ stream }) => once(stream, "end")));
    for (const { lines, out } of calls) assert.deepEqual(out.texts(), lines);
  }
});

test("toString() on each write breaks no character", async () => {
  const text = "€".repeat(1000);
  const { writes } = await demux(cut(repeat(frame(1, text), 500), () => 65536));
  assert.deepEqual(writes.map(String), Array(500).fill(text));
});

test("a TTY's output is written as it was read", async () => {
  const reads = ["$ ", "€".repeat(50000), "\r\n"];
  const { writes } = await demux(reads.map((text) => Buffer.from(text)));
  assert.deepEqual(writes.map(String), reads);
});

test("two outputs are written in wire order", async () => {
  const writes = await writesOf(demuxStream, socketOf([repeat(Buffer.concat([HI, ERR]), 3000)]));
  assert.equal(writes.map(([name]) => name).join(""), "outerr".repeat(3000));
});

test("a frame or a line comes whole up to 4 MiB, and in parts past that", async () => {
  for (const writes of ["frames", "lines"]) {
    const sizes = async (size) => {
      const payload = Buffer.alloc(size, "abcdefg");
      const got = await demux([frame(1, payload)], { writes });
      assert.ok(got.out.equals(payload));
      return got.writes.map((chunk) => chunk.length);
    };
    assert.deepEqual(await sizes(LONGEST), [LONGEST]);
    assert.ok(Math.max(...(await sizes(3 * LONGEST))) <= LONGEST + 65536);
  }
});

test("joined frames make few writes, and keep wire order in one output", async () => {
  const [stream, both] = [socketOf([repeat(Buffer.concat([HI, ERR]), 5000)]), collector()];
  demuxStream(stream, both, both, { writes: "joined" });
  await once(stream, "end");
  assert.equal(String(both.bytes()), "hi\ne\n".repeat(5000));
  assert.ok(both.chunks.length < 50);
  const script = `require("unmux")
    .demuxStream(process.stdin, process.stdout, process.stderr, { writes: "joined" })`;
  const input = Buffer.concat([HI, ERR, HI]);
  const args = ["-c", '"$0" -e "$1" 2>&1', process.execPath, script];
  assert.equal(String(execFileSync("sh", args, { input })), "hi\ne\nhi\n");
});

test("lines come whole, however frames and reads cut them", async () => {
  const long = "€".repeat(5000);
  const frames = [frame(1, "a\nb\nc"), ERR, frame(1, long), frame(1, "\n\nlast")];
  for (const size of [1, 7, 5000, 1e6]) {
    const chunks = cut(Buffer.concat(frames), () => size);
    const got = await demux(chunks, { writes: "lines" });
    assert.deepEqual(got.writes.map(String), ["a\n", "b\n", `c${long}\n`, "\n", "last"]);
    assert.equal(String(got.err), "e\n");
  }
});

test("a long line keeps only its first prefix, or one over 8000 bytes is a fault", async () => {
  const text = "a".repeat(16384);
  for (const size of [40, 4097, 8000, 8001, 40000]) {
    const prefix = `${"2026-01-02T03:04:05.123456789Z task=".padEnd(size - 1, "x")} `;
    const chunks = [frame(1, prefix + text), frame(1, prefix + text), frame(1, `${prefix}b\n`)];
    const got = await demux(chunks, { writes: "lines", timestamps: true, details: true });
    if (size > 8000) assert.deepEqual(codes(got.faults), ["UNMUX_LONG_PREFIX"]);
    else
      assert.deepEqual([got.writes.map(String), got.faults], [[`${prefix}${text}${text}b\n`], []]);
  }
});

test("streams keep their own unfinished lines", async () => {
  const all = ["one", "two"].map((name) => ({ name, ...watch(undefined, { writes: "lines" }) }));
  for (const text of [" starts", " ends\n"]) {
    for (const { name, stream } of all) stream.write(frame(1, name + text));
    await until(() => all.every(({ stream }) => stream.readableLength === 0));
  }
  for (const { name, out } of all) assert.deepEqual(out.texts(), [`${name} starts${name} ends\n`]);
});

test("a Buffer gives a promise, even with outputs that nobody reads yet", async () => {
  const [out, err] = [new PassThrough(), collector()];
  await demuxStream(repeat(Buffer.concat([HI, ERR]), 20000), out, err);
  assert.equal(String(Buffer.concat(await out.end().toArray())), "hi\n".repeat(20000));
  assert.equal(err.chunks.length, 20000);

  const other = collector();
  await demuxStream(Buffer.alloc(0), other);
  await demuxStream(new Uint8Array([9, ...HI]).subarray(1), other);
  assert.deepEqual(other.texts(), ["hi\n"]);
});

test("input or a kind of write that cannot be used is named", () => {
  assert.throws(() => demuxStream("text"), /TypeError.*a stream or a Buffer, not this string/);
  assert.throws(() => demuxStream(HI, null, null, { writes: "line" }), /TypeError.*not line$/);
});
