// The README's examples, through dockerode, against a daemon that sends what a test gives it.
"use strict";
const assert = require("node:assert/strict");
const events = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { PassThrough } = require("node:stream");
const { test } = require("node:test");
const util = require("node:util");
const Docker = require("dockerode");
const { demuxStream } = require("unmux");
const { HI, ERR, collector, repeat } = require("./common.js");

const AsyncFunction = (async () => {}).constructor;
const examples = fs.readFileSync("programs/node/README.md", "utf8").match(/(?<=```js\n)[^]*?(?=```)/g);

function runExample(word, variables) {
  const scope = { demuxStream, events, util, ...variables };
  const code = examples.find((example) => example.includes(word));
  return new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
}

// Like a real one, it answers /wait only once the container's output has been taken.
async function daemon(t, output) {
  let sent;
  const server = http.createServer(async (request, response) => {
    const [, action] = request.url.match(/(\w+)(\?|$)/);
    if (action === "create") return response.writeHead(201).end('{"Id": "a"}');
    if (action === "start") return response.writeHead(204).end();
    if (action === "wait") return sent.then(() => response.end('{"StatusCode": 0}'));
    sent = events.once(response.end(output), "finish");
  });
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  await events.once(server.listen(0, "127.0.0.1"), "listening");
  return new Docker({ protocol: "http", host: "127.0.0.1", port: server.address().port });
}

test("after the switch with no back-pressure, run()'s outputs can be read afterwards", async (t) => {
  const docker = await daemon(t, Buffer.concat([repeat(HI, 100000), ERR]));
  await runExample("backPressure", { docker });
  const [out, err] = [new PassThrough(), new PassThrough()];
  await docker.run("image", [], [out, err], { Tty: false });
  assert.equal((await err.toArray()).join(""), "e\n");
  assert.equal((await out.toArray()).join(""), "hi\n".repeat(100000));
});

test("a log that dockerode parses is named as the cause, and the way round gives it", async (t) => {
  for (const text of ['{"a":1}\r\n', "42\r\n", '"a"\r\n']) {
    const docker = await daemon(t, text);
    const [container, stdout, stderr] = [docker.getContainer("a"), collector(), collector()];
    const parsed = await container.logs({ stdout: true });
    assert.throws(() => demuxStream(parsed, stdout, stderr), /dockerode parses a log/);
    await runExample("isStream", { docker, container, stdout, stderr });
    assert.equal(String(stdout.bytes()), text);
  }
});
