// A mock of dockerd or podman, whose containers are started, rotated, damaged, renamed and removed
// on cue. The tests of the follower and of the examples both use it.
"use strict";
const { once } = require("node:events");
const http = require("node:http");
const https = require("node:https");
const { Scenario, capture, scenarioOn, sleep, until } = require("./scenario.js");

const SECOND = 10n ** 9n;
const NEVER = "0001-01-01T00:00:00Z";
const BATCH = 500; // records in a write
const DAMAGED = { time: 0n, text: "" }; // a record that no reader gets past

function frame(stream, text) {
  const payload = Buffer.from(text);
  const header = Buffer.from([stream, 0, 0, 0, 0, 0, 0, 0]);
  header.writeUInt32BE(payload.length, 4);
  return Buffer.concat([header, payload]);
}

function stamp(time) {
  const seconds = new Date(Number(time / SECOND) * 1000).toISOString().slice(0, 20);
  return `${seconds}${String(time % SECOND).padStart(9, "0")}Z`;
}

const timeIn = (query, name) => BigInt((query.get(name) ?? "0").replace(".", ""));
const refuse = (response, status, message) =>
  response.writeHead(status).end(JSON.stringify({ message }));

// Ways to send a prepared answer.
const whole = (response, body) => response.end(body);
const cutShort = (response, body) => response.write(body, () => response.destroy());
const cutInHead = (response) => response.socket.end("HTTP/1.1 200 OK\r\nApi-Version: 1.41\r\nDock");

class Mock extends Scenario {
  // Its behaviour.
  podman = false;
  refusesEvents = false;
  hidesErrors = false; // a damaged log just ends
  ignoresTimestamps = false;
  headers = {};
  intercept = null; // (url, response) => true, if it has dealt with the request
  afterTail = null; // podman leaves out what this logs between a tail and the live part
  meanwhile = []; // each of these runs while the answer to an inspection is on its way
  clock = BigInt(Date.now() - 60000) * 10n ** 6n;

  // What it has been made to do.
  requests = [];
  recordsRead = 0;

  containers = new Set();
  subscribers = new Set();
  servers = [];

  async open() {
    super.open();
    await this.listen({ path: this.socket });
  }

  async listen(options, tls = null) {
    const serve = this.serve.bind(this);
    const server = tls ? https.createServer(tls, serve) : http.createServer(serve);
    server.on("upgrade", this.hijack.bind(this));
    this.servers.push(server);
    await once(server.listen(options), "listening");
    return server.address();
  }

  close() {
    for (const server of this.servers) server.close().closeAllConnections();
    super.close();
  }

  // Returns a follower that has shown these lines, and has then stopped asking.
  async reattach(words, lines = []) {
    const follower = this.follow("--reattach", ...words);
    await until(() => this.requests.some((url) => url.pathname.endsWith("/json")));
    await follower.shows(lines);
    await this.lull();
    return follower;
  }

  // A busy machine cannot pass for a lull, since a starved program is not asleep, and a starved
  // mock reads its requests between any two samples.
  async lull() {
    for (let samples = 0; samples < 35; ) {
      const before = this.requests.length;
      await sleep(20);
      if (this.requests.length > before) samples = 0;
      else if (this.processes.every((p) => !p.isAlive || p.usage.isAsleep)) samples++;
    }
  }

  tick() {
    return (this.clock += 10n ** 6n);
  }

  emit(Action, { Id, name }) {
    const time = this.tick();
    const actor = JSON.stringify({ ID: Id, Attributes: { name } });
    for (const { response, since } of this.subscribers)
      if (!this.podman || time >= since)
        response.write(`{"Action":"${Action}","Actor":${actor},"timeNano":${time}}\n`);
  }

  // A container may be given `tty`, `driver`, a `log`, or a function to `serve` its log instead.
  create(name, properties = {}) {
    const Id = `id${this.tick()}`;
    const state = { Status: "created", Running: false, StartedAt: NEVER, FinishedAt: NEVER };
    const c = { Id, name, state, log: [], readers: new Set(), ...properties };
    this.containers.add(c);
    this.emit("create", c);
    return c;
  }

  start(c, lines = []) {
    Object.assign(c.state, { Status: "running", Running: true, StartedAt: stamp(this.tick()) });
    this.emit("start", c);
    return this.print(c, lines);
  }

  // Each is a line without its newline, or a record: { text, stream, time }.
  print(c, lines) {
    for (const line of lines) {
      const record = typeof line === "string" ? { text: `${line}\n` } : line;
      c.log.push({ time: this.tick(), ...record });
    }
    for (const reader of c.readers) reader.send();
    return c;
  }

  stop(c) {
    Object.assign(c.state, { Status: "exited", Running: false, FinishedAt: stamp(this.tick()) });
    for (const reader of c.readers) reader.finish();
    this.emit("die", c);
    return c;
  }

  run(c, lines) {
    return this.stop(this.start(c, lines));
  }

  rename(c, name) {
    c.name = name;
    this.emit("rename", c);
  }

  remove(c) {
    if (c.state.Running) this.stop(c);
    this.containers.delete(c);
    this.emit("destroy", c);
  }

  // A running container that has logged so many numbered lines, each with `width` x's.
  flood(name, length, width = 90) {
    const first = this.tick();
    const padding = "x".repeat(width);
    const at = (i) => ({ time: first + BigInt(i), text: `${i + 1} ${padding}\n` });
    return this.start(this.create(name, { log: { length, at } }));
  }

  // A running container whose log, like the output of any command in it, is a prepared answer.
  answer(name, body, send = whole, tty = false) {
    const serve = (response) => send(response, body);
    return this.start(this.create(name, { tty, body, send, serve }));
  }

  replay(name, send = whole, tty = name.includes("tty")) {
    return this.answer(name, Buffer.from(capture(`${name}.bin`), "latin1"), send, tty);
  }

  cutLogs(c) {
    for (const { response } of c.readers) response.destroy();
  }

  encode(c, url, records) {
    const isRaw = c.tty && !url.pathname.includes("/libpod/");
    const isStamped = url.searchParams.has("timestamps") && !this.ignoresTimestamps;
    const encoded = records.map(({ stream = 1, time, text }) => {
      const payload = isStamped && stream !== 3 ? `${stamp(time)} ${text}` : text;
      return isRaw ? Buffer.from(payload) : frame(stream, payload);
    });
    return Buffer.concat(encoded);
  }

  serveLog(c, url, response) {
    const query = url.searchParams;
    const follows = query.get("follow") === "1";
    const since = timeIn(query, "since");
    const latest = timeIn(query, "until");
    const log = c.log;
    let next = query.has("tail") ? Math.max(0, log.length - query.get("tail")) : 0;
    let end = follows ? Infinity : log.length;
    let writing = false;
    let stragglers = [];

    const takeBatch = () => {
      const batch = [];
      for (let size = 0; next < Math.min(end, log.length) && batch.length < BATCH && size < 1e5; ) {
        const record = log.at(next++);
        this.recordsRead++;
        if (record.time === DAMAGED.time) {
          end = next;
          if (!this.hidesErrors) batch.push({ stream: 3, text: "Error grabbing logs: EOF\n" });
        } else if (record.time >= since && (!latest || record.time <= latest)) {
          batch.push(record);
          size += record.text.length;
        }
      }
      return batch;
    };
    const send = () => {
      if (writing || response.destroyed || response.writableEnded) return;
      const batch = takeBatch();
      if (next >= end) return response.end(this.encode(c, url, [...batch, ...stragglers]));
      if (batch.length === 0) return;
      writing = true;
      response.write(this.encode(c, url, batch), () => setImmediate(() => send((writing = false))));
    };
    // Once a container is not running, podman sends what it can in a moment, and a few of the rest.
    const finish = () => {
      end = Math.min(end, log.length, this.podman ? next + BATCH : Infinity);
      if (end < log.length - 2) stragglers = [log.at(log.length - 2)];
      send();
    };
    const reader = { send, finish, response, url };

    response.flushHeaders();
    if (follows && (!c.state.Running || (this.podman && c.state.Paused))) return finish();
    send();
    if (!follows) return;
    if (query.has("tail") && this.afterTail) {
      this.afterTail(c);
      next = log.length;
    }
    c.readers.add(reader);
    response.on("close", () => c.readers.delete(reader));
  }

  async serveInspection(c, response) {
    const body = JSON.stringify({
      Id: c?.Id,
      Name: `/${c?.name}`,
      State: c?.state,
      Config: { Labels: { Tty: !c?.tty }, Tty: c?.tty ?? false },
      HostConfig: { LogConfig: { Type: c?.driver }, AutoRemove: c?.rm, Limit: "MOST" },
    });
    await this.meanwhile.shift()?.();
    if (c) response.end(body.replace('"MOST"', 2n ** 64n - 1n));
    else refuse(response, 404, "No such container");
  }

  serveEvents(url, response) {
    if (this.refusesEvents) return refuse(response, 403, "Forbidden");
    const subscriber = { response, since: timeIn(url.searchParams, "since") };
    this.subscribers.add(subscriber);
    response.on("close", () => this.subscribers.delete(subscriber)).flushHeaders();
  }

  // As dockerd does, it takes what is no name for the start of an ID.
  find(subject) {
    const all = [...this.containers];
    const named = all.filter(({ name }) => name === subject);
    return named.length > 0 ? named : all.filter(({ Id }) => Id.startsWith(subject));
  }

  serve(request, response) {
    const url = new URL(request.url, "http://localhost");
    const path = url.pathname.replace(/^\/v[\d.]+/, "").replace("/libpod", "");
    const [, resource, subject, endpoint] = path.split("/");
    const headers = {
      "Api-Version": "1.41",
      Date: new Date(Number(this.clock / SECOND) * 1000).toUTCString(),
      ...(this.podman && { Server: "Libpod/5.8.2 (linux)", "Libpod-Api-Version": "5.8.2" }),
      ...this.headers,
    };

    this.requests.push(url);
    response.setHeaders(new Map(Object.entries(headers)));
    if (this.intercept?.(url, response)) return;
    if (resource === "_ping") return response.end("OK");
    if (resource === "events") return this.serveEvents(url, response);
    const [c, rival] = this.find(decodeURIComponent(subject));
    if (rival) return refuse(response, 400, "multiple IDs found");
    if (resource === "exec") return response.end(JSON.stringify(c.command));
    if (endpoint === "json") return this.serveInspection(c, response);
    if (!c) return refuse(response, 404, "No such container");
    if (endpoint === "exec") return response.writeHead(201).end(JSON.stringify({ Id: c.Id }));
    if (c.serve) return c.serve(response, url);
    this.serveLog(c, url, response);
  }

  // A command has its container's ID. The head and the frames go in one write, to arrive in one read.
  hijack(request, socket) {
    const [c] = this.find(request.url.split("/").at(-2));
    const head = "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n";
    c.command = { Running: c.send === cutShort, ExitCode: 7 };
    socket.on("error", () => {}).resume(); // a client that fails may hang up at any time
    if (c.send === cutInHead) socket.end(head.slice(0, 40));
    else socket.end(Buffer.concat([Buffer.from(head), c.body]));
  }
}

const scenario = scenarioOn(Mock);

module.exports = { DAMAGED, SECOND, cutInHead, cutShort, frame, refuse, scenario, stamp };
