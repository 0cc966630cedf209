// The work in each turn, on a clock that moves only when a write or a fault costs something.
"use strict";
const assert = require("node:assert/strict");
const { performance } = require("node:perf_hooks");
const { Readable } = require("node:stream");
const { test } = require("node:test");
const { demuxStream } = require("unmux");
const { turnNs } = require("unmux/queue.js");
const { KINDS, HI, ERR, cases, destroyAll, endless, frame, repeat } = require("./common.js");
const { socketOf, turns, watch } = require("./common.js");

const READ = repeat(HI, 5000);
const COST = 2000;
const LONGEST_TURN = 1.5 * turnNs; // it runs over by its last visit

let clock = 0;
Object.defineProperty(performance, "now", { value: () => clock / 1e6 });

function costly(cost = COST) {
  return {
    count: 0,
    write() {
      this.count++;
      clock += cost;
    },
  };
}

async function boundedTurn() {
  const before = clock;
  await turns(1);
  assert.ok(clock - before <= LONGEST_TURN, `a turn of ${clock - before} ns`);
}

// The most in one turn, until the output has had that many in all.
async function mostWrites(output, total) {
  let most = 0;
  while (output.count < total) {
    const before = output.count;
    await turns(1);
    most = Math.max(most, output.count - before);
  }
  return most;
}

test("backlogs that arrive together share bounded turns, and a quiet stream goes first", async () => {
  const cost = 10 * COST;
  const quiet = Array.from({ length: 10 }, () => watch());
  const busy = Array.from({ length: 64 }, () => watch(endless(READ), { out: costly(cost) }));
  // Shares are even over several rounds, and a round can take half a second.
  for (let turn = 0; clock < 4e9; turn++) {
    const { stream, out } = quiet[turn % quiet.length];
    const expected = out.size + 3;
    stream.write(HI);
    // At first it may also wait for a first visit, of four frames, to each backlog.
    const patience = turn === 0 ? 2 * Math.ceil((64 * 4 * cost) / turnNs) + 2 : 2;
    for (let waited = 0; waited < patience; waited++) await boundedTurn();
    assert.equal(out.size, expected);
  }
  const counts = busy.map(({ out }) => out.count);
  assert.ok(Math.min(...counts) > 0.8 * Math.max(...counts), String(counts));
  await destroyAll(busy);
});

test("a message of many frames does not wait for backlogs that run dry between polls", async () => {
  const cost = turnNs / 2500;
  const read = repeat(frame(1, "x".repeat(120)), 512);
  const sockets = Array.from({ length: 32 }, () => {
    const socket = new Readable({ read: () => setImmediate(() => socket.push(read)) });
    return watch(socket, { out: costly(cost) });
  });
  for (const until = clock + 600 * turnNs; clock < until; ) await turns(1);
  const { stream, out } = watch(undefined, { out: costly(cost) });
  let slowest = 0;
  for (const frames of [40, 40, 1000, 1000, 40]) {
    const [sent, total] = [clock, out.count + frames];
    stream.write(repeat(HI, frames));
    await mostWrites(out, total);
    slowest = Math.max(slowest, (clock - sent) / (turnNs + frames * cost));
    await turns(7);
  }
  await destroyAll(sockets);
  assert.ok(slowest <= 3, `${slowest} times a turn and its own work`);
});

test("when writes become costly, no turn makes over 200", async () => {
  const flood = repeat(HI, 200000);
  for (const writes of ["frames", "lines"]) {
    const afterDiscarding = costly(100000);
    const stream = socketOf([flood, repeat(ERR, 5000)]);
    demuxStream(stream, null, afterDiscarding, { writes });
    assert.ok((await mostWrites(afterDiscarding, 5000)) <= 200);

    let output = costly(100);
    const out = { write: () => output.write() };
    const calls = Array.from({ length: 20 }, () => watch(endless(READ), { writes, out }));
    await mostWrites(output, 500000);
    output = costly(100000);
    const most = await mostWrites(output, 20000);
    output = costly(100);
    await destroyAll(calls);
    assert.ok(most <= 200, `${most} writes`);
  }
});

test("streams that stop together are written in turns, and then close", async () => {
  for (const cause of [undefined, new Error("reset")]) {
    const calls = Array.from({ length: 200 }, () => watch(undefined, { out: costly() }));
    for (const { stream } of calls) stream.write(repeat(HI, 1000));
    await boundedTurn();
    const atClose = [];
    for (const { stream, out } of calls) {
      stream.destroy(cause).on("close", () => atClose.push(out.count));
    }
    while (atClose.length < calls.length) await boundedTurn();
    assert.deepEqual(new Set(atClose), new Set([1000]));
  }
});

async function checkSpread([input, kinds]) {
  for (const writes of kinds) {
    let done = false;
    const out = costly();
    demuxStream(input, out, null, { writes, onFault: () => out.write() }).then(() => (done = true));
    while (!done) await boundedTurn();
    assert.equal(out.count, 8192);
  }
}

cases("a Buffer is decoded in turns:", checkSpread, {
  frames: [repeat(HI, 8192), ["frames"]],
  "one frame of many lines": [frame(1, "\n".repeat(8192)), ["lines"]],
  "empty daemon errors": [repeat(frame(3, ""), 8192), KINDS],
});

test("input that gives no write still ends its turns", async () => {
  for (const writes of KINDS) {
    for (const chunk of [repeat(frame(2, ""), 8192), Buffer.alloc(65536, 9)]) {
      const call = watch(endless(chunk), { writes, tty: false });
      await turns(2);
      assert.ok(call.stream.supplied > 0);
      await destroyAll([call]);
    }
  }
});
