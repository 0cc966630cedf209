// Stands in for a daemon, on the unix socket `socket`. A container is a file of the current folder,
// which holds both its log and the output of any command. Words after the name change the answer:
//
//   FILE.tty      the container has a TTY
//   FILE.gated    the log starts once the file `go` exists
//   FILE.late     the log's end comes some time after its last byte
//   FILE.open     the log never ends
//   FILE.cut      the connection closes after the last byte, while a command is still running
//   FILE.headers  it closes inside the response's headers
//   FILE.moved    the answer is a redirect
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const { setTimeout: sleep } = require("node:timers/promises");

const OLDEST_API = 44; // as in Docker 29.0

function parse(url) {
  const [, version, collection, name, action] = /^(?:\/v1\.(\d+))?\/(\w+)\/(.*)\/(\w+)/.exec(url);
  const [file, ...words] = name.split(".");
  const has = (word) => words.includes(word);

  return { version, route: `${collection}/${action}`, name, file, has };
}

function reply(response, status, body) {
  response.writeHead(status).end(JSON.stringify(body) + "\n");
}

async function sendLog({ file, has }, response) {
  while (has("gated") && !fs.existsSync("go")) await sleep(10);
  const log = fs.createReadStream(file);

  response.on("close", () => log.destroy());
  log.pipe(response, { end: false });
  log.on("end", () => {
    if (has("cut")) response.write("", () => response.socket.end());
    else if (!has("open")) setTimeout(() => response.end(), has("late") ? 200 : 0);
  });
}

function answer(request, response) {
  const container = parse(request.url);
  const { version, route, name, file, has } = container;

  if (version < OLDEST_API) reply(response, 400, { message: "client version is too old" });
  else if (has("moved")) response.writeHead(301, { Location: "/elsewhere" }).end();
  else if (!fs.existsSync(file)) reply(response, 404, { message: `No such container: ${name}` });
  else if (route === "containers/json")
    reply(response, 200, { Config: { Tty: has("tty") }, State: { Running: true } });
  else if (route === "containers/exec") reply(response, 201, { Id: name });
  else if (route === "exec/json") reply(response, 200, { Running: has("cut"), ExitCode: 7 });
  else if (has("headers")) response.socket.end("HTTP/1.1 200 OK\r\nApi-Version: 1.44\r\nCon");
  else sendLog(container, response);
}

// The head and the frames go in one write, so they arrive in one read.
function hijack(request, socket) {
  const { file, has } = parse(request.url);
  const head = Buffer.from("HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n");
  const whole = Buffer.concat([head, fs.readFileSync(file)]);

  socket.on("error", () => {}); // a client that fails may hang up at any time
  socket.resume();
  socket.end(has("headers") ? whole.subarray(0, 40) : whole);
}

http.createServer(answer).on("upgrade", hijack).listen("socket");
