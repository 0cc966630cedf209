// The follower under load. Work and bytes are counted, not timed.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { scenario } = require("./mock.js");
const { count, sleep, until } = require("./scenario.js");

const PIPE = 65536;

// At 1 MB/s, four pipes take 0.26 s. Whether one line is late depends on where the output stalls,
// so many are sent.
scenario("beside 50 floods, no quiet line waits for much more than the pipe", async (d, t) => {
  const floods = count(1, 50).map((name) => d.flood(name, Infinity).name);
  const quiet = d.start(d.create("quiet"));
  await d.output("mkfifo $tmp/pipe");
  const pipe = fs.openSync(`${d.folder}/pipe`, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const f = d.shell(`exec $FOLLOW ${floods.join(" ")} quiet >$tmp/pipe`);
  const buffer = Buffer.alloc(PIPE / 4);

  async function read() {
    await sleep(1);
    assert.equal(f.status, undefined, f.err);
    try {
      return buffer.subarray(0, fs.readSync(pipe, buffer));
    } catch (error) {
      assert.equal(error.code, "EAGAIN");
      return "";
    }
  }

  async function bytesBeforeALine() {
    let before = 0;
    d.print(quiet, ["!"]);
    for (let bytes; !(bytes = await read()).includes("!"); ) before += bytes.length;
    return before;
  }

  for (let i = 0; i < 20; i++) await bytesBeforeALine(); // the floods are new too, at first
  let most = 0;
  for (let i = 0; i < 200; i++) most = Math.max(most, await bytesBeforeALine());
  t.diagnostic(`at most ${most} bytes came first, in ${f.usage.peakKib} KiB of memory`);
  assert.ok(most < 4 * PIPE);
  assert.ok(f.usage.peakKib < 32768);
});

scenario("2,000 containers attach a few at a time, and make events no dearer", async (d, t) => {
  const names = count(1, 2000).map((name) => d.run(d.create(`c${name}`), ["here"]).name);
  const event = JSON.stringify({ Action: "start", Actor: { ID: "f".repeat(64) } });

  async function costOfEvents(f, c) {
    const lines = f.lines.length;
    const before = f.usage.ticks;
    for (const { response } of d.subscribers) response.write(`${event}\n`.repeat(60000));
    d.run(c, ["after"]);
    await until(() => f.lines.length > lines);
    const cost = f.usage.ticks - before;
    f.child.kill();
    await until(() => d.subscribers.size === 0);
    return cost;
  }

  const crowd = d.follow("--reattach", ...names);
  const start = Date.now();
  await until(() => crowd.out);
  const allowed = 300 + (Date.now() - start) / 8; // while the mock is slow, it asks a few more
  assert.ok(d.requests.length < allowed, `${d.requests.length} requests came before any line`);
  await crowd.shows(names.map(() => "here"));
  await d.lull();
  const inCrowd = await costOfEvents(crowd, d.find("c1")[0]);
  const single = await d.reattach(["c2"], ["here"]);
  const alone = await costOfEvents(single, d.find("c2")[0]);
  t.diagnostic(`the events took ${inCrowd} clock ticks in a crowd, and ${alone} alone`);
  assert.ok(inCrowd < 3 * alone + 5);
});
