// Usage: mock-daemon.js FOLDER
// Listens on FOLDER/mock.sock, and on loopback at the port in FOLDER/http.port. If FOLDER has
// certificates, it also asks for the client's at https.port. Like a proxy, it refuses events.
// Serves containers for the faults that a real daemon gives only by chance: those in `scripted`, and
// each recorded capture. A capture's name may start framed- (deny its TTY), late- (delay its last
// bytes) or open- (never end).
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const frame = require("./frame.js");

const STAMP = "2026-01-02T03:04:05.000000006Z ";
const refuse = (response, status, message) =>
  response.writeHead(status).end(JSON.stringify({ message }));

let prompted;
const crowd = [];
const attempts = {};

function fragments(response) {
  const later = STAMP.replace("6Z", "7Z");
  response.end(Buffer.concat([frame(1, STAMP + "x".repeat(16384)), frame(1, `${later}y\n`)]));
}

// Logs, by the first word of a name. Each is given the second word, how often it was asked, and
// the third word.
const scripted = {
  query: (response) => response.end(frame(1, response.req.url.split("follow=1")[1])),
  // As podman does, this sends no headers until its first line.
  shy: (response) => setTimeout(() => response.end(frame(1, "at last\n")), 11000),
  quiet(response) {
    response.flushHeaders();
    setTimeout(() => response.end(frame(1, "at last\n")), 11000);
  },
  // Lines that count to a number, or with none, for ever. Each has as many x as the third word.
  flood(response, count, _, width = 90) {
    let next = 1;
    const line = () => frame(1, `${next++} ${"x".repeat(width)}\n`);
    const more = () => {
      const length = Math.min(Math.ceil(50000 / width), (count || Infinity) - next + 1);
      if (length === 0) response.end();
      else
        response.write(
          Buffer.concat(Array.from({ length }, line)),
          (error) => error || setImmediate(more),
        );
    };
    more();
  },
  journald: fragments,
  podman: fragments,
  restamped: fragments,
  unreadable(response, failures, attempt) {
    if (attempt <= failures) refuse(response, 500, "failed to obtain logs");
    else if (attempt > failures + 1) refuse(response, 404, "No such container");
    else response.end(frame(1, `${STAMP}one\n`));
  },
  wordy: (response, size) => refuse(response, 500, "w".repeat(size - 1) + "!"),
  proxied: (response) => response.writeHead(502).end("Bad\nGateway %s\n"),
  broken: (response) => response.end(frame(3, "one\ntwo\n")),
  sized: (response, size) => response.end(frame(1, "x".repeat(size) + "\nnext\n")),
  ttysized: (response, size) => response.end("x".repeat(size) + "\r\nnext\r\n"),
  prompt(response) {
    prompted = response;
    response.write(Buffer.concat([frame(1, `${STAMP}Name: `), frame(2, `${STAMP}50%`)]));
  },
  answer(response) {
    prompted.end(Buffer.concat([frame(1, `${STAMP}me\n`), frame(2, `${STAMP}\n`)]));
    response.end();
  },
  crowd(response, size) {
    response.write(frame(1, "here\n"));
    if (crowd.push(response) >= size) crowd.splice(0).forEach((member) => member.end());
  },
  linger(response) {
    response.write(frame(1, "here\n"));
    setTimeout(() => response.end(), 1000);
  },
  vanishing(response, _, attempt) {
    if (attempt > 1) refuse(response, 404, "No such container");
    else response.write(frame(1, `${STAMP}one\n`), () => response.destroy());
  },
  outage(response, _, attempt) {
    if (attempt === 1) response.write(frame(1, `${STAMP}one\n`), () => response.destroy());
    else if (attempt <= 4) refuse(response, 503, "Starting");
    else if (attempt > 5) refuse(response, 409, "Marked for removal");
    else response.end(Buffer.concat([frame(1, `${STAMP}one\n`), frame(1, `${STAMP}two\n`)]));
  },
};

function serveCapture(response, name, body) {
  if (name === "error-driver-none") {
    response.writeHead(501).end(body);
  } else if (name.startsWith("late-")) {
    response.write(body.subarray(0, -9), () =>
      setTimeout(() => response.end(body.subarray(-9)), 99),
    );
  } else if (name.startsWith("open-")) {
    response.write(body);
  } else {
    const killed = name === "follow-daemon-killed";
    response.write(body, () => (killed ? response.destroy() : response.end()));
  }
}

function inspect(response, name, kind) {
  const Tty = /^(logs-)?tty/.test(name);
  const LogConfig = { Type: kind === "journald" ? kind : "json-file" };
  const reply = {
    Config: { Labels: { Tty: !Tty }, Tty },
    HostConfig: { LogConfig, Limit: "MOST" },
  };
  if (kind === "podman") response.setHeader("Server", "Libpod/5.8.2 (linux)");
  response.end(JSON.stringify(reply).replace('"MOST"', 2n ** 64n - 1n));
}

function serve(request, response) {
  if (request.url.startsWith("/events")) return refuse(response, 403, "Forbidden");
  const [, , name, endpoint] = request.url.split(/[/?]/);
  const [kind, detail, third] = name.split("-");
  const file = `corpus/captures/d20-${name.replace(/^(framed|late|open)-/, "")}.bin`;
  if (kind === "deaf") return;
  if (!scripted[kind] && !fs.existsSync(file)) {
    refuse(response, 404, `No such container: ${decodeURIComponent(name)}`);
  } else if (endpoint === "json") {
    inspect(response, name, kind);
  } else if (scripted[kind]) {
    attempts[name] = (attempts[name] ?? 0) + 1;
    scripted[kind](response, Number(detail), attempts[name], third);
  } else {
    serveCapture(response, name, fs.readFileSync(file));
  }
}

const folder = process.argv[2];
const read = (name) => fs.readFileSync(`${folder}/${name}.pem`);

async function listen(server, name) {
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  fs.writeFileSync(`${folder}/${name}.port`, String(server.address().port));
}

async function main() {
  await listen(http.createServer(serve), "http");
  if (fs.existsSync(`${folder}/ca.pem`)) {
    const tls = { ca: read("ca"), cert: read("cert"), key: read("key"), requestCert: true };
    await listen(https.createServer(tls, serve), "https");
  }
  // So short a backlog that a crowd finds the socket full.
  http.createServer(serve).listen({ path: `${folder}/mock.sock`, backlog: 16 });
}

main();
