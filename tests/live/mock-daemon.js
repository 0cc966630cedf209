// Usage: mock-daemon.js SOCKET
// Serves each recorded capture as a container, for faults that a real daemon gives only by chance.
// A name may start framed- (deny its TTY), late- (delay its last bytes) or open- (never end).
"use strict";
const fs = require("node:fs");
const http = require("node:http");

http
  .createServer((request, response) => {
    const [, , name, endpoint] = request.url.split(/[/?]/);
    const file = `corpus/captures/d20-${name.replace(/^(framed|late|open)-/, "")}.bin`;
    if (!fs.existsSync(file)) {
      response.writeHead(404).end(JSON.stringify({ message: `No such container: ${name}` }));
    } else if (endpoint === "json") {
      const Tty = /^logs-tty/.test(name);
      response.end(JSON.stringify({ Config: { Labels: { Tty: !Tty }, Tty } }));
    } else if (name === "error-driver-none") {
      response.writeHead(501).end(fs.readFileSync(file));
    } else if (name.startsWith("late-")) {
      const body = fs.readFileSync(file);
      response.write(body.subarray(0, -9), () =>
        setTimeout(() => response.end(body.subarray(-9)), 99),
      );
    } else if (name.startsWith("open-")) {
      response.write(fs.readFileSync(file));
    } else {
      const killed = name === "follow-daemon-killed";
      response.write(fs.readFileSync(file), () => (killed ? response.destroy() : response.end()));
    }
  })
  .listen(process.argv[2]);
