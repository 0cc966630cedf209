// A quiet container beside floods, behind a reader that keeps the pipe full. Whether one line is
// late depends on where the output stalls, so many are sent. Bytes are counted, not timed.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const frame = require("./frame.js");

const PIPE = 65536;
const FLOODS = Array.from({ length: 50 }, (_, i) => `flood${i}`);
const BURST = Buffer.concat(Array(500).fill(frame(1, `${"x".repeat(90)}\n`)));

function serve(request, response) {
  const flood = (error) => error || response.write(BURST, flood);
  if (request.url.endsWith("/json")) response.end('{"Config": {"Tty": false}}');
  else if (request.url.includes("flood")) flood();
  else this.emit("quiet", response);
}

test("no quiet line waits for much more than the pipe", { timeout: 120000 }, async (t) => {
  const folder = fs.mkdtempSync(`${os.tmpdir()}/unmux.`);
  const server = http.createServer(serve).listen(`${folder}/socket`);
  await once(server, "listening");
  execFileSync("mkfifo", [`${folder}/pipe`]);
  const reader = fs.openSync(`${folder}/pipe`, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const follower = spawn(
    process.env.FOLLOW ?? "build/unmux-follow",
    ["--socket", `${folder}/socket`, ...FLOODS, "quiet"],
    { stdio: ["ignore", fs.openSync(`${folder}/pipe`, "w"), "inherit"] },
  );
  t.after(() => {
    follower.kill("SIGKILL");
    server.close();
    fs.rmSync(folder, { recursive: true });
  });
  const [quiet] = await once(server, "quiet");

  async function read() {
    const buffer = Buffer.alloc(PIPE / 4);
    await sleep(1, null, { signal: t.signal });
    try {
      return buffer.subarray(0, fs.readSync(reader, buffer));
    } catch (error) {
      assert.equal(error.code, "EAGAIN");
      return "";
    }
  }

  async function bytesBeforeALine() {
    let count = 0;
    await new Promise((sent) => quiet.write(frame(1, "!\n"), sent));
    for (let bytes; !(bytes = await read()).includes("!"); ) count += bytes.length;
    return count;
  }

  await bytesBeforeALine(); // the floods are new too, at first
  let most = 0;
  for (let i = 0; i < 200 && most < 4 * PIPE; i++) most = Math.max(most, await bytesBeforeALine());
  assert.ok(most < 4 * PIPE, `${most} bytes came first`);
  t.diagnostic(`at most ${most} bytes came first`);
});
