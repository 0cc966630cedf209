// What only a process of its own can show.
"use strict";
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const { HI, ERR, cases, frame } = require("./common.js");

const BOOM = frame(3, "boom\n");
const PLAIN = "demuxStream(process.stdin, process.stdout, process.stderr)";

function checkOutput({ setUp = "", script, reads, expected }) {
  const program = `const { demuxStream } = require("unmux"); ${script}`;
  const args = ["-c", `${setUp}\n"$0" -e "$1" 2>&1`, process.execPath, program];
  const { status, stdout } = spawnSync("sh", args, { input: Buffer.concat(reads) });
  assert.match(String(stdout), expected);
  assert.equal(status, 0);
}

cases("in a process,", checkOutput, {
  "a caller written for docker-modem gets warnings, not a crash": {
    script: PLAIN,
    reads: [BOOM, HI.subarray(0, 9)],
    expected: /daemon error: boom[^]*truncated in a payload at offset 22/,
  },
  "what onFault or an output throws is uncaught, and loses nothing": {
    script: `process.on("uncaughtException", (error) => console.log(error));
      const out = { write(chunk) { throw String(chunk).trim(); } };
      demuxStream(process.stdin, out, null, { onFault() { throw "fault"; } });`,
    reads: [HI, BOOM, HI, BOOM, HI],
    expected: /^hi\nfault\nhi\nfault\nhi\n$/,
  },
  "joined frames keep their order if stdout and stderr are one file": {
    script: `demuxStream(process.stdin, process.stdout, process.stderr, { writes: "joined" })`,
    reads: [HI, ERR, HI],
    expected: /^hi\ne\nhi\n$/,
  },
  "16 GB of address space is enough": {
    setUp: "ulimit -v 16000000 || exit",
    script: PLAIN,
    reads: [HI],
    expected: /^hi\n$/,
  },
  "a worker has a queue of its own, and may exit in a write": {
    script: `const code = 'require("unmux").demuxStream(Buffer.alloc(99), { write: () => process.exit(7) })';
      new worker_threads.Worker(code, { eval: true })
        .on("exit", (status) => { console.log(status); ${PLAIN}; });`,
    reads: [HI],
    expected: /^7\nhi\n$/,
  },
});
