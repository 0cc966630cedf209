// A mock of dockerd or podman, whose containers are started, rotated, damaged, renamed and removed
// on cue. It listens on a unix socket in a folder of its own.
"use strict";
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const os = require("node:os");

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

class Daemon {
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
  folder = fs.mkdtempSync(`${os.tmpdir()}/unmux.`);
  socket = `${this.folder}/socket`;

  async listen(options = { path: this.socket }, tls = null) {
    const serve = this.serve.bind(this);
    const server = tls ? https.createServer(tls, serve) : http.createServer(serve);
    this.servers.push(server);
    await once(server.listen(options), "listening");
    return server.address();
  }

  close() {
    for (const server of this.servers) server.close().closeAllConnections();
    fs.rmSync(this.folder, { recursive: true });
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

  // A running container whose log is a recorded answer. `send` may do other than send it whole.
  replay(capture, send = (response, body) => response.end(body), tty = capture.includes("tty")) {
    const body = fs.readFileSync(`corpus/captures/d20-${capture}.bin`);
    return this.start(this.create(capture, { tty, serve: (response) => send(response, body) }));
  }

  encode(c, url, { stream = 1, time, text }) {
    const stamped = url.searchParams.has("timestamps") && !this.ignoresTimestamps && stream !== 3;
    const payload = stamped ? `${stamp(time)} ${text}` : text;
    return c.tty && !url.pathname.includes("/libpod/")
      ? Buffer.from(payload)
      : frame(stream, payload);
  }

  serveLog(c, url, response) {
    const query = url.searchParams;
    const follows = query.get("follow") === "1";
    const since = timeIn(query, "since");
    const until = timeIn(query, "until");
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
        size += record.text.length;
        if (record.time === DAMAGED.time) {
          end = next;
          if (!this.hidesErrors)
            batch.push(this.encode(c, url, { stream: 3, text: "Error grabbing logs: EOF\n" }));
        } else if (record.time >= since && (!until || record.time <= until)) {
          batch.push(this.encode(c, url, record));
        }
      }
      return Buffer.concat(batch);
    };
    const send = () => {
      if (writing || response.destroyed || response.writableEnded) return;
      const bytes = takeBatch();
      if (next >= end) return response.end(Buffer.concat([bytes, ...stragglers]));
      if (bytes.length === 0) return;
      writing = true;
      response.write(bytes, () => setImmediate(() => send((writing = false))));
    };
    // Once a container is not running, podman sends what it can in a moment, and a few of the rest.
    const finish = () => {
      end = Math.min(end, log.length, this.podman ? next + BATCH : Infinity);
      if (end < log.length - 2) stragglers = [this.encode(c, url, log.at(log.length - 2))];
      send();
    };
    const reader = { send, finish, response };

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
      HostConfig: { LogConfig: { Type: c?.driver ?? "json-file" }, Limit: "MOST" },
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
    if (endpoint === "json") return this.serveInspection(c, response);
    if (!c) return refuse(response, 404, "No such container");
    if (c.serve) return c.serve(response, url);
    this.serveLog(c, url, response);
  }
}

module.exports = { DAMAGED, Daemon, SECOND, frame, refuse, stamp };
