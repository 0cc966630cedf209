// Usage: mock-daemon.js SOCKET
// Serves containers for the faults that a real daemon gives only by chance: those in `scripted`, and
// each recorded capture. A capture's name may start framed- (deny its TTY), late- (delay its last
// bytes) or open- (never end).
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const frame = require("./frame.js");

const STAMP = "2026-01-02T03:04:05.000000006Z ";
const refuse = (response, status, message) =>
  response.writeHead(status).end(JSON.stringify({ message }));

let prompted;
const crowd = [];
const attempts = {};

// Logs, by the first word of a name. Each is given the second word, and how often it was asked.
const scripted = {
  query: (response) => response.end(frame(1, response.req.url.split("follow=1")[1])),
  mute() {},
  quiet(response) {
    response.flushHeaders();
    setTimeout(() => response.end(frame(1, "at last\n")), 11000);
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

http
  .createServer((request, response) => {
    const [, , name, endpoint] = request.url.split(/[/?]/);
    const [kind, detail] = name.split("-");
    const file = `corpus/captures/d20-${name.replace(/^(framed|late|open)-/, "")}.bin`;
    if (name === "deaf") return;
    if (!scripted[kind] && !fs.existsSync(file)) {
      refuse(response, 404, `No such container: ${decodeURIComponent(name)}`);
    } else if (endpoint === "json") {
      const Tty = /^(logs-)?tty/.test(name);
      response.end(JSON.stringify({ Config: { Labels: { Tty: !Tty }, Tty } }));
    } else if (scripted[kind]) {
      attempts[name] = (attempts[name] ?? 0) + 1;
      scripted[kind](response, Number(detail), attempts[name]);
    } else {
      serveCapture(response, name, fs.readFileSync(file));
    }
  })
  .listen({ path: process.argv[2], backlog: 64 }); // so that a crowd finds the socket full
