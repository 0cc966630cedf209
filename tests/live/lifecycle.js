// --reattach against a small model of a daemon, whose containers are started, rotated, damaged,
// renamed and removed on cue. It also counts what the follower makes the daemon do.
"use strict";
const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const frame = require("./frame.js");

const DAMAGED = { time: 0 };
const stamp = (time) => new Date(time).toISOString().replace("Z", "000000Z");
const count = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => `${first + i}`);

async function until(isTrue) {
  for (let tries = 0; !isTrue(); tries++) {
    assert.ok(tries < 3000, `never true: ${isTrue}`);
    await sleep(10);
  }
}

class Daemon {
  containers = new Set();
  subscribers = [];
  meanwhile = []; // each happens while the answer to an inspection is on its way
  requests = 0;
  recordsRead = 0;
  clock = Date.now() - 1e7;
  out = "";
  err = "";

  emit(Action, { Id, name }) {
    const event = JSON.stringify({ Action, Actor: { ID: Id, Attributes: { name } } });
    for (const subscriber of this.subscribers) subscriber.write(`${event}\n`);
  }

  create(name, Tty = false) {
    const c = { Id: `id${++this.clock}`, name, Tty, log: [], StartedAt: "0001-01-01T00:00:00Z" };
    this.containers.add(c);
    this.emit("create", c);
    return c;
  }

  // A whole run, which is over before the follower can look.
  run(c, lines) {
    c.StartedAt = stamp(++this.clock);
    c.log = c.log.concat(lines.map((text) => ({ time: ++this.clock, text })));
    this.emit("start", c);
    return c;
  }

  rename(c, name) {
    c.name = name;
    this.emit("rename", c);
  }

  remove(c) {
    this.containers.delete(c);
    this.emit("destroy", c);
  }

  serveLog(c, query, response) {
    const tail = c.log.slice(Math.max(0, c.log.length - (query.get("tail") ?? Infinity)));
    const send = (stream, text) => (c.Tty ? Buffer.from(text) : frame(stream, text));
    this.recordsRead += tail.length;
    if (tail.includes(DAMAGED))
      return response.end(this.hidesErrors ? "" : send(3, "Error grabbing logs\n"));
    const wanted = tail.filter(({ time }) => time / 1000 >= query.get("since"));
    const record = ({ time, text, end = "\n" }) => send(1, `${stamp(time)} ${text}${end}`);
    response.end(Buffer.concat(wanted.map(record)));
  }

  // As dockerd does, it takes what is no name for the start of an ID.
  find(subject) {
    const all = [...this.containers];
    const named = all.filter(({ name }) => name === subject);
    return named.length > 0 ? named : all.filter(({ Id }) => Id.startsWith(subject));
  }

  async serve(request, response) {
    const url = new URL(request.url, "http://localhost");
    const [, resource, subject, endpoint] = url.pathname.split("/");
    const [c, rival] = this.find(subject);
    this.requests++;
    if (resource === "events" && this.refusesEvents) return response.writeHead(403).end();
    if (resource === "events") return this.subscribers.push(response) && response.flushHeaders();
    const State = { Running: false, StartedAt: c?.StartedAt };
    if (endpoint === "json") await this.meanwhile.shift()?.();
    if (!c) return response.writeHead(404).end('{"message": "No such container"}');
    if (rival) return response.writeHead(400).end('{"message": "multiple IDs found"}');
    if (endpoint === "logs") return this.serveLog(c, url.searchParams, response);
    response.end(JSON.stringify({ Id: c.Id, Name: `/${c.name}`, Config: { Tty: c.Tty }, State }));
  }

  // Returns once the follower has had time to finish with what there is.
  async follow(t, ...words) {
    const folder = fs.mkdtempSync(`${os.tmpdir()}/unmux.`);
    const server = http.createServer(this.serve.bind(this)).listen(`${folder}/socket`);
    await once(server, "listening");
    const program = process.env.FOLLOW ?? "build/unmux-follow";
    const follower = spawn(program, ["--socket", `${folder}/socket`, "--reattach", ...words]);
    follower.stdout.on("data", (bytes) => (this.out += bytes));
    follower.stdout.once("data", () => (this.requestsBeforeOutput = this.requests));
    follower.stderr.on("data", (bytes) => (this.err += bytes));
    follower.on("close", (status) => (this.status = status));
    t.after(() => {
      follower.kill();
      server.close();
      fs.rmSync(folder, { recursive: true });
    });
    await until(() => this.requests >= 2);
    await sleep(1000);
  }

  async shows(lines) {
    const texts = () => this.out.match(/(?<=\| ).*(?=\n)/g) ?? [];
    await until(() => texts().length >= lines.length);
    assert.deepEqual(texts(), lines);
  }

  async ends(status, err = "") {
    await until(() => this.status !== undefined);
    assert.deepEqual([this.status, this.err], [status, err]);
  }
}

const cases = {
  async "a stopped container is not polled while events flow"(t, d) {
    const web = d.run(d.create("web"), ["one"]);
    await d.follow(t, "web");
    await d.shows(["one"]);
    await sleep(1000);
    const before = d.requests;
    d.run(d.create("other"), ["no"]);
    await sleep(2500);
    assert.equal(d.requests, before);
    d.run(web, ["two"]);
    await d.shows(["one", "two"]);
  },

  async "a start is noticed while the events are broken off"(t, d) {
    const web = d.create("web");
    await d.follow(t, "--tail", "0", "web");
    d.subscribers.pop().destroy();
    d.run(web, ["one"]);
    await d.shows(["one"]);
    await until(() => d.subscribers.length === 1);
  },

  async "a job that was gone before its log could be opened is reported"(t, d) {
    const job = d.create("job");
    await d.follow(t, job.Id);
    d.remove(d.run(job, ["one"]));
    const report = "No such container (HTTP 404); it was removed before its log was read";
    await d.ends(1, `unmux-follow: ${job.Id}: ${report}\n`);
  },

  async "a name that is gone is awaited for as long as another is followed"(t, d) {
    const web = d.create("web");
    d.create("db");
    await d.follow(t, "web", "db");
    d.remove(web);
    await sleep(5500);
    d.run(d.create("web"), ["back"]);
    await d.shows(["back"]);
  },

  async "a name that is gone does not pass to an ID that starts with it"(t, d) {
    const db = d.run(d.create("db"), ["one"]);
    d.run(d.create("other"), ["no"]).Id = "db01";
    await d.follow(t, "db");
    await d.shows(["one"]);
    d.remove(db);
    await sleep(500);
    d.create("another").Id = "db02";
    d.remove(d.create("db"));
    await sleep(500);
    d.run(d.create("db"), ["two"]);
    await d.shows(["one", "two"]);
  },

  async "a renamed container is followed until another has its name"(t, d) {
    const web = d.run(d.create("web"), ["one"]);
    await d.follow(t, "web");
    d.rename(web, "old");
    await sleep(500);
    d.run(web, ["two"]);
    await d.shows(["one", "two"]);
    d.run(d.create("web"), ["three"]);
    await d.shows(["one", "two", "three"]);
  },

  async "a start that overtakes the first answer about an ID is noticed"(t, d) {
    const job = d.create("job");
    d.meanwhile.push(async () => {
      await until(() => d.subscribers.length === 1);
      d.run(job, ["one"]);
      await sleep(300);
    });
    await d.follow(t, job.Id.slice(0, -1));
    await d.shows(["one"]);
  },

  async "a successor that was gone before its log could be opened is reported"(t, d) {
    const first = d.run(d.create("job"), ["one"]);
    await d.follow(t, "job");
    await d.shows(["one"]);
    d.remove(first);
    d.remove(d.run(d.create("job"), ["two"]));
    const report = "no container has that name; it was removed before its log was read";
    await d.ends(1, `unmux-follow: job: ${report}\n`);
  },

  async "a successor whose start overtakes a 404 is not reported"(t, d) {
    const first = d.run(d.create("job"), ["one"]);
    await d.follow(t, "job");
    await d.shows(["one"]);
    let second;
    d.meanwhile.push(null, async () => {
      second = d.run(d.create("job"), ["two"]);
      await sleep(300);
    });
    d.remove(first);
    await d.shows(["one", "two"]);
    d.remove(second);
    await d.ends(0);
  },

  async "a start is noticed though the events come back before the inspection ends"(t, d) {
    const web = d.create("web");
    await d.follow(t, "web");
    d.meanwhile.push(async () => {
      d.run(web, ["one"]);
      await until(() => d.subscribers.length === 1);
      await sleep(300);
    });
    d.subscribers.pop().destroy();
    await d.shows(["one"]);
  },

  async "lines flow while the rest of a crowd attach"(t, d) {
    const names = count(1, 2000).map((name) => d.run(d.create(name), ["here"]).name);
    await d.follow(t, ...names);
    await d.shows(names.map(() => "here"));
    assert.ok(d.requestsBeforeOutput < 200, `${d.requestsBeforeOutput} requests came first`);
  },

  async "a TTY's restart in mid-line is seen, though it came after the inspection"(t, d) {
    const text = `until ${stamp(d.clock + 9000)} only`; // in a first answer, this is no restart
    const web = d.run(d.create("web", true), [text]);
    await d.follow(t, "web");
    d.run(web, []);
    web.log.push({ time: ++d.clock, text: "bye", end: "" }, { time: ++d.clock, text: "hello" });
    await d.shows([text, "bye", "hello"]);
  },

  async "a place that was rotated away is reported, and following goes on"(t, d) {
    const web = d.run(d.create("web"), count(1, 9));
    await d.follow(t, web.Id);
    await d.shows(count(1, 9));
    web.log = [];
    d.run(web, count(20, 99));
    await d.shows([...count(1, 9), ...count(20, 99)]);
    d.remove(web);
    const report = "lines may be missing here: the log was rotated or damaged";
    await d.ends(1, `unmux-follow: ${web.Id}: ${report}\n`);
  },
};

for (const refusesEvents of [false, true]) {
  const how = refusesEvents ? "a proxy that refuses events" : "events";
  cases[`a name is followed through its recreation, with ${how}`] = async (t, d) => {
    d.refusesEvents = refusesEvents;
    const first = d.run(d.create("web"), count(1, 3));
    await d.follow(t, "--tail", "1", "web");
    await d.shows(["3"]);
    const second = d.create("temporary", true);
    d.remove(first);
    d.rename(second, "web");
    d.run(second, count(4, 6));
    await d.shows(count(3, 6));
    d.rename(second, "old"); // as the first compose did
    const third = d.run(d.create("web"), count(7, 9));
    await d.shows(count(3, 9));
    d.remove(third);
    await d.ends(0);
  };
}

for (const [flag, value, shown] of [
  ["--tail", "1", ["last"]],
  ["--tail", "0", []],
  ["--since", "1s", []],
])
  cases[`after ${flag} ${value}, a resume reads in proportion to what is new`] = async (t, d) => {
    const web = d.run(d.create("web"), [...count(1, 20000), "last"]);
    await d.follow(t, flag, value, "web");
    await until(() => d.recordsRead > 0 || value === "0");
    d.recordsRead = 0;
    d.clock = Date.now();
    d.run(web, count(1, 300));
    await d.shows([...shown, ...count(1, 300)]);
    assert.ok(d.recordsRead < 6 * 300, `it read ${d.recordsRead} records`);
  };

for (const error of ["a frame", "a TTY's text", "left out"])
  cases[`a resume stops short of a damaged record, whose error is ${error}`] = async (t, d) => {
    const web = d.create("web", error.includes("TTY"));
    d.hidesErrors = error === "left out";
    web.log = [DAMAGED];
    d.run(web, count(1, 2));
    await d.follow(t, "--tail", "2", web.Id);
    await d.shows(count(1, 2));
    d.run(web, count(3, 40));
    await d.shows(count(1, 40));
    d.remove(web);
    await d.ends(0);
  };

test("--reattach", { concurrency: true }, (t) =>
  Promise.all(
    Object.entries(cases).map(([name, run]) => t.test(name, (t) => run(t, new Daemon()))),
  ),
);
