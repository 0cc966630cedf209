// docker.run() against the private dockerd that bench/daemons/dockerd.sh starts.
"use strict";
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { Writable } = require("node:stream");
const { test } = require("node:test");
const Docker = require("dockerode");
const { demuxStream } = require("unmux");
const { collector, costlyLines } = require("./common.js");

const docker = new Docker({ socketPath: process.env.DOCKER_HOST.replace("unix://", "") });
docker.modem.demuxStream = demuxStream;

const SLOW_BYTES_EACH_MS = 20;

const numbers = (count) => Array.from({ length: count }, (_, n) => `${n + 1}\n`).join("");

function runSeq(count, output) {
  const options = { Tty: false, HostConfig: { NetworkMode: "none", LogConfig: { Type: "none" } } };
  return docker.run("busybox-local", ["seq", String(count)], [output, output], options);
}

test("run() has written all of a costly output when it resolves, 20 times in 20", async () => {
  const expected = numbers(100000);
  for (let attempt = 1; attempt <= 20; attempt++) {
    const got = collector();
    await runSeq(100000, costlyLines(got));
    assert.equal(got.size, expected.length, `attempt ${attempt}`);
    assert.ok(String(got.bytes()) === expected);
  }
});

// dockerd holds about 1.5 MB for a slow client, and discards what is beyond that soon after the exit.
test("a slow output loses nothing when the container exits", async () => {
  const counts = [210000, 215000, 220000, 225000, 230000, 235000];
  const runs = counts.map(async (count) => {
    const got = collector();
    const slowUntil = Date.now() + 12000;
    const output = new Writable({
      write(chunk, _, done) {
        got.write(chunk);
        if (Date.now() < slowUntil) setTimeout(done, chunk.length / SLOW_BYTES_EACH_MS);
        else done();
      },
    });
    await Promise.all([runSeq(count, output), once(output, "finish")]);
    assert.equal(got.size, numbers(count).length);
  });
  await Promise.all(runs);
});
