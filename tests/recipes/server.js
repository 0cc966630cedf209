// Serves the files of the current folder in chunks, as a daemon would, on the unix socket `socket`.
// After a file, `?late` waits before ending the response, and `?cut` drops the connection.
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

http
  .createServer((request, response) => {
    const [name, ending] = path.basename(request.url).split("?");
    const file = fs.createReadStream(name);

    file.on("error", () => response.writeHead(404).end("no such container\n"));
    file.on("end", () => {
      if (ending === "cut") response.write("", () => response.socket.end());
      else setTimeout(() => response.end(), ending === "late" ? 200 : 0);
    });
    file.pipe(response, { end: false });
  })
  .listen("socket");
