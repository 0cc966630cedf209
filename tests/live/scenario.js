// Runs the follower against a mock daemon. $FOLLOW names another build to test.
"use strict";
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { describe, it } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { Daemon } = require("./mock.js");

const FOLLOW = process.env.FOLLOW ?? "build/tests/unmux-follow";
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90000);

const count = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => `${first + i}`);
const stdoutOf = (capture) => fs.readFileSync(`corpus/captures/d20-${capture}.stdout`, "latin1");

async function until(isTrue, describeFailure = () => `never true: ${isTrue}`) {
  for (const deadline = Date.now() + PATIENCE_MS; !isTrue(); await sleep(20))
    if (Date.now() > deadline) assert.fail(describeFailure());
}

class Process {
  out = "";
  err = "";
  status; // undefined until it has ended

  constructor(program, words, env) {
    this.child = spawn(program, words, { env, detached: true });
    this.child.stdout.setEncoding("latin1").on("data", (text) => (this.out += text));
    this.child.stderr.setEncoding("latin1").on("data", (text) => (this.err += text));
    this.child.on("close", (status, signal) => (this.status = status ?? signal));
  }

  get lines() {
    return this.out.match(/(?<= \| ).*(?=\r?\n)/g) ?? [];
  }

  // The lines on stdout that have this label, without it.
  logOf(name) {
    const lines = this.out.split(/(?<=\n)/).filter((line) => line.startsWith(`${name} | `));
    return lines.map((line) => line.slice(`${name} | `.length)).join("");
  }

  async shows(lines) {
    await until(
      () => this.lines.length >= lines.length || this.status !== undefined,
      () => `it showed ${this.lines.length} of ${lines.length} lines, and said: ${this.err}`,
    );
    assert.deepEqual(this.lines, lines);
  }

  async ends(status, err = "") {
    await until(() => this.status !== undefined);
    if (err instanceof RegExp) assert.match(this.err, err);
    else assert.equal(this.err, err);
    assert.equal(this.status, status);
    return this;
  }
}

class Scenario extends Daemon {
  processes = [];
  env = { PATH: process.env.PATH, DOCKER_HOST: `unix://${this.socket}`, FOLLOW, tmp: this.folder };

  spawn(program, words) {
    this.processes.push(new Process(program, words, this.env));
    return this.processes.at(-1);
  }

  follow(...words) {
    return this.spawn(FOLLOW, words);
  }

  // The script can use $FOLLOW, and the folder $tmp.
  shell(script) {
    return this.spawn("sh", ["-c", script]);
  }

  // Returns once the follower has asked about a container, and has then stopped asking.
  async reattach(...words) {
    const follower = this.follow("--reattach", ...words);
    await until(() => this.requests.some((url) => url.pathname.endsWith("/json")));
    await this.lull();
    return follower;
  }

  // It counts turns, since one long wait could end with requests unread on a busy machine.
  async lull() {
    for (let quietTurns = 0; quietTurns < 35; ) {
      const before = this.requests.length;
      await sleep(20);
      quietTurns = before === this.requests.length ? quietTurns + 1 : 0;
    }
  }

  close() {
    for (const { child } of this.processes)
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    super.close();
  }
}

function scenario(name, run) {
  it(name, async (t) => {
    const d = new Scenario();
    t.after(() => d.close());
    await d.listen();
    await run(d, t);
  });
}

// Scenarios mostly wait, so those of a suite run side by side.
const suite = (name, define) => describe(name, { concurrency: true }, define);

module.exports = { count, scenario, sleep, stdoutOf, suite, until };
