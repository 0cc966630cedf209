// A scenario is a test with a folder of its own, in which it runs programs against one daemon.
// $FOLLOW names another build of the follower.
"use strict";
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const { describe, it } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");

const FOLLOW = process.env.FOLLOW ?? "build/tests/unmux-follow";
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120000);

const count = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => `${first + i}`);
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const capture = (name) => fs.readFileSync(`corpus/captures/d20-${name}`, "latin1");

async function until(isTrue, describeFailure = () => `never true: ${isTrue}`) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await isTrue()); await sleep(20))
    if (Date.now() > deadline) assert.fail(describeFailure());
}

class Process {
  out = ""; // both in Latin-1, which keeps every byte
  err = "";
  lines = []; // those of `out`, without the follower's labels
  status; // undefined until it has ended
  #unfinished = "";

  constructor(program, words, env) {
    this.child = spawn(program, words, { env, detached: true });
    this.child.stdout.setEncoding("latin1").on("data", (text) => this.#add(text));
    this.child.stderr.setEncoding("latin1").on("data", (text) => (this.err += text));
    this.child.on("close", (status, signal) => (this.status = status ?? signal));
  }

  #add(text) {
    const lines = (this.#unfinished + text).split("\n");
    this.out += text;
    this.#unfinished = lines.pop();
    for (const line of lines) this.lines.push(line.replace(/^\S+ \| |\r$/g, ""));
  }

  get isAlive() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get usage() {
    const fields = fs.readFileSync(`/proc/${this.child.pid}/stat`, "utf8").split(" ");
    const status = fs.readFileSync(`/proc/${this.child.pid}/status`, "utf8");
    return {
      isAsleep: fields[2] === "S",
      ticks: Number(fields[13]) + Number(fields[14]),
      peakKib: Number(status.match(/VmHWM:\s*(\d+)/)?.[1]),
    };
  }

  // The text of the lines that start with this label.
  textAfter(label) {
    const lines = this.out.split(/(?<=\n)/).filter((line) => line.startsWith(label));
    return lines.map((line) => line.slice(label.length)).join("");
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

  async endsWith(lines, status = 0, err = "") {
    await this.ends(status, err);
    assert.deepEqual(this.lines, lines);
  }
}

class Scenario {
  processes = [];
  folder = fs.mkdtempSync(`${os.tmpdir()}/unmux.`);
  socket = `${this.folder}/socket`;
  env = { PATH: process.env.PATH, FOLLOW, tmp: this.folder };

  open() {
    this.env.socket = this.socket;
    this.env.DOCKER_HOST = `unix://${this.socket}`;
  }

  spawn(program, ...words) {
    this.processes.push(new Process(program, words, this.env));
    return this.processes.at(-1);
  }

  follow(...words) {
    return this.spawn(FOLLOW, ...words);
  }

  // The script can use $FOLLOW, the folder $tmp and the daemon's $socket.
  shell(script) {
    return this.spawn("sh", "-c", script);
  }

  // Returns the output of a script that must succeed in silence.
  async output(script) {
    return (await this.shell(script).ends(0)).out;
  }

  close() {
    for (const { child, isAlive } of this.processes)
      if (isAlive) process.kill(-child.pid, "SIGKILL");
    fs.rmSync(this.folder, { recursive: true });
  }
}

// Returns a function that defines a test, and gives it a new scenario of that subclass.
const scenarioOn = (Daemon) => (name, run) =>
  it(name, async (t) => {
    const d = new Daemon();
    t.after(() => d.close());
    await d.open();
    await run(d, t);
  });

// Scenarios mostly wait, so those of a suite run side by side. All their mocks share one thread,
// which too many would make slow to answer.
const suite = (name, define) => describe(name, { concurrency: 8 }, define);

module.exports = { Scenario, capture, count, scenarioOn, sleep, suite, textOf, until };
