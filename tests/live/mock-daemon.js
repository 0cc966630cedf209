// Usage: mock-daemon.js SOCKET
// Serves each recorded capture as a container, for faults that a real daemon gives only by chance.
"use strict";
const fs = require("node:fs");
const http = require("node:http");

http
  .createServer((request, response) => {
    const [, , name, endpoint] = request.url.split(/[/?]/);
    const file = `corpus/captures/d20-${name.replace(/^framed-/, "")}.bin`;
    if (!fs.existsSync(file)) {
      response.writeHead(404).end(JSON.stringify({ message: `No such container: ${name}` }));
    } else if (endpoint === "json") {
      const Tty = /^logs-tty/.test(name);
      response.end(JSON.stringify({ Config: { Labels: { Tty: !Tty }, Tty } }));
    } else if (name === "error-driver-none") {
      response.writeHead(501).end(fs.readFileSync(file));
    } else {
      const killed = name === "follow-daemon-killed";
      response.write(fs.readFileSync(file), () => (killed ? response.destroy() : response.end()));
    }
  })
  .listen(process.argv[2]);
