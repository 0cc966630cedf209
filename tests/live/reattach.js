// A seeded property test of --reattach. A model of dockerd serves random logs, and restarts, fails
// or cuts the connection at random bytes. Each container's lines must come out once and in order.
"use strict";
const assert = require("node:assert/strict");
const { execFile } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const { test } = require("node:test");
const { promisify } = require("node:util");
const frame = require("./frame.js");

const SEED = Number(process.env.SEED ?? 1);
const CONTAINERS = 150;
const SECOND = 10n ** 9n;
const NOW = BigInt(Date.now()) * 10n ** 6n;
const PAST = NOW - 86400n * SECOND;

const nanoseconds = (time) => String(time % SECOND).padStart(9, "0");
const stamp = (time) =>
  new Date(Number(time / SECOND) * 1000).toISOString().replace("000Z", `${nanoseconds(time)}Z `);

// Returns a function that gives whole numbers below its argument.
function randomFrom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

// One run's records. Many share a time, a long line keeps its time while the other stream goes on,
// stderr is stamped late, and the last lines may lack their newlines.
function makeRun(c, { distinct, clockSteps, tail }) {
  const { random } = c;
  const records = [];
  const open = new Map();
  const hints = ["same", `from ${stamp(PAST - 9n * SECOND)}on`, `until ${stamp(2n * NOW)}only`];
  const add = (stream, ending) => {
    const first = !open.has(stream);
    const time = open.get(stream) ?? c.clock - (stream === 2 ? 2n * SECOND : 0n);
    const word = distinct || random(2) ? `line ${c.count++}` : hints[random(3)];
    const text = ending === null ? word.padEnd(16384, ".") : word + ending;
    const wire = c.tty ? Buffer.from(stamp(time) + text) : frame(stream, stamp(time) + text);
    records.push({ stream, time, text, first, wire });
    if (ending === null) open.set(stream, time);
    else open.delete(stream);
  };
  const newline = c.tty ? "\r\n" : "\n";
  for (let left = 1 + random(25); left > 0; left--) {
    c.clock += [0n, 0n, 0n, 1n, SECOND, 100n * SECOND][random(6)];
    if (clockSteps && random(15) === 0) c.clock -= 3n * SECOND;
    // In a TTY's log, a long line cannot be told from the unfinished one before it.
    const long = random(6) === 0 && !(c.tty && records.length === 0);
    add(c.tty ? 1 : 1 + random(2), long ? null : newline);
  }
  const finishes = c.tty && tail === 0; // its times are in the future, so they could be text
  for (const stream of [...open.keys()]) add(stream, finishes || random(2) ? newline : "");
  c.clock += 5n * SECOND + 7n;
  if (!finishes && random(3) === 0 && records.at(-1).text.endsWith("\n")) add(1, "");
  c.clock += 5n * SECOND + 7n;
  return records;
}

function makeContainer(seed, kind) {
  const random = randomFrom(seed);
  const c = { random, tty: random(4) === 0, seeks: random(2) === 0, clock: PAST, count: 0 };
  c.log = random(8) === 0 ? [] : makeRun(c, kind);
  c.start = Math.max(0, c.log.length - (kind.tail ?? Infinity));
  c.startedAt = PAST - 1n;
  c.since = kind.since;
  if (kind.tail === 0) c.clock = NOW + 3600n * SECOND;
  c.runs = [1, 2, 3].map(() => makeRun(c, kind));
  const starts = (stream) => c.log.slice(c.start).find((r) => r.stream === stream)?.first ?? true;
  return starts(1) && starts(2) ? c : makeContainer(seed + 1e6, kind);
}

// Before version 23 `since` filters every record. From then on it only finds the first.
function select(c, records, since) {
  if (!c.seeks) return records.filter((record) => record.time >= since);
  const first = records.findIndex((record) => record.time >= since);
  return first < 0 ? [] : records.slice(first);
}

function serveInspect(c, response) {
  // It is removed once the follower has seen that it is stopped for good, and asked for no log.
  if (c.idle) return response.writeHead(404).end("{}");
  if (c.random(12) === 0) return c.random(2) ? response.destroy() : response.writeHead(503).end();
  // It may have run, or even run twice, since the follower last looked.
  for (let again = c.shown; again && c.runs.length > 0; again = c.random(3) === 0) {
    c.startedAt = c.runs[0][0].time;
    c.log.push(...c.runs.shift());
    c.shown = false;
  }
  c.idle = c.shown && c.runs.length === 0;
  const State = { Running: !c.idle && c.random(2) === 0, StartedAt: stamp(c.startedAt).trim() };
  response.end(JSON.stringify({ Config: { Tty: c.tty }, State }));
}

// If --since gave no line, the follower applies it itself, to every line. A tail that starts inside
// an older line then misleads it, which is a limit that the manual states.
function noteOwnSince(c, start) {
  c.seeks = false;
  c.misled ||= c.log[start]?.time < c.since && !c.log[start].first;
}

function serveLog(c, query, response) {
  c.idle = false;
  const since = BigInt((query.get("since") ?? "0").replace(".", ""));
  const start = Math.max(0, c.log.length - Number(query.get("tail") ?? Infinity));
  if (c.since && !since) noteOwnSince(c, start);
  const body = Buffer.concat(select(c, c.log.slice(start), since).map(({ wire }) => wire));
  const nearby = body.indexOf("line", c.random(body.length)) - 40 + c.random(55);
  const cut = Math.max(0, c.random(2) ? nearby : c.random(body.length));
  const began = Date.now();
  const noteSilence = () => {
    if (Date.now() - began < 400) return;
    c.mayBeTorn = true;
  };
  const finish = () => {
    if (response.closed) return; // the tail was too short
    noteSilence();
    c.cuts = (c.cuts ?? 0) + 1;
    c.shown = c.cuts % 3 === 0;
    if (c.shown) response.end(body.subarray(cut));
    else response.destroy();
  };
  response.on("finish", noteSilence);
  response.flushHeaders();
  response.write(body.subarray(0, cut), () => setTimeout(finish, c.random(25) === 0 ? 700 : 0));
}

function expectedLines(c, stream, since) {
  const lines = [];
  for (const record of select(c, c.log.slice(c.start), since))
    if (record.stream === stream && (record.first || lines.length === 0))
      lines.push({ stamp: stamp(record.time), text: record.text });
    else if (record.stream === stream) lines.at(-1).text += record.text;
  return lines.map((line) => line.stamp + line.text.replace(/\n$/, ""));
}

// A silence shows an unfinished line, whose rest then comes with the same timestamp.
function mend(lines, expected) {
  const mended = [];
  for (const line of lines) {
    const last = mended.at(-1);
    const whole = expected[mended.length - 1];
    if (last && last.trim() !== whole?.trim()) mended[mended.length - 1] += line.slice(31);
    else mended.push(line);
  }
  return mended;
}

async function check(flags, kind) {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/unmux.`);
  const containers = Array.from({ length: CONTAINERS }, (_, i) =>
    makeContainer(SEED * CONTAINERS + i, kind),
  );
  let events;
  const server = http.createServer((request, response) => {
    const url = new URL(request.url, "http://localhost");
    if (url.pathname === "/events") return (events = response).flushHeaders();
    const [, , name, endpoint] = url.pathname.split("/");
    events?.write(`{"Actor":{"ID":"${name}"}}\n`); // so that the follower never waits to try again
    if (endpoint === "json") serveInspect(containers[name], response);
    else serveLog(containers[name], url.searchParams, response);
  });
  await new Promise((listening) => server.listen(`${folder}/socket`, listening));
  const { stdout, stderr, code } = await promisify(execFile)(
    process.env.FOLLOW ?? "build/unmux-follow",
    ["--socket", `${folder}/socket`, "--reattach", "-t", ...flags, ...Object.keys(containers)],
    { maxBuffer: 1 << 28, timeout: 120000 },
  ).catch((failure) => failure);
  server.close();
  fs.rmSync(folder, { recursive: true });
  assert.deepEqual(stderr.match(/^unmux-follow: .*(?<!trying again)$/gm), null);
  assert.equal(code, undefined);

  const short = (lines) => lines.map((line) => line.replace(/\.{9,}/g, (s) => s.length).trim());
  for (const [i, output] of [stdout, stderr].entries()) {
    const printed = output.split("\n");
    for (const [name, c] of containers.entries()) {
      if (c.misled) continue;
      const label = `${name} | `;
      const lines = printed.filter((l) => l.startsWith(label)).map((l) => l.slice(label.length));
      const expected = expectedLines(c, i + 1, kind.since ?? 0n);
      assert.equal(c.runs.length, 0);
      assert.deepEqual(
        { name, lines: short(c.mayBeTorn ? mend(lines, expected) : lines) },
        { name, lines: short(expected) },
      );
    }
  }
}

test("--reattach loses and repeats no line", { concurrency: true }, async (t) => {
  const since = PAST + 101n * SECOND;
  await Promise.all([
    t.test("of a whole log", () => check([], {})),
    t.test("where the clock is set back", () => check([], { clockSteps: true, distinct: true })),
    t.test("with --since", () => check(["--since", stamp(since).trim()], { since })),
    t.test("with --tail 0", () => check(["--tail", "0"], { tail: 0 })),
    t.test("with --tail 4", () => check(["--tail", "4"], { tail: 4, distinct: true })),
  ]);
});
