// Through dockerode, against a daemon that sends what a test gives it.
"use strict";
const assert = require("node:assert/strict");
const events = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { PassThrough, Writable } = require("node:stream");
const { test } = require("node:test");
const util = require("node:util");
const Docker = require("dockerode");
const { demuxStream } = require("unmux");
const { HI, ERR, collector, costlyLines, frame, repeat, until, watch } = require("./common.js");

const AsyncFunction = (async () => {}).constructor;
const examples = fs
  .readFileSync("programs/node/README.md", "utf8")
  .match(/(?<=```js\n)[^]*?(?=```)/g);

function runExample(word, variables) {
  const scope = { demuxStream, events, util, ...variables };
  const code = examples.find((example) => example.includes(word));
  return new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
}

// Like a real one, it sends a container's output once that has started, and answers /wait once the
// socket has taken the output.
async function daemon(t, output, { timeout, staysOpen } = {}) {
  let attached;
  let sent;
  const server = http.createServer((request, response) => {
    const [, action] = request.url.match(/(\w+)(\?|$)/);
    if (action === "create") return response.writeHead(201).end('{"Id": "a"}');
    if (action === "logs") return response.write(output, () => staysOpen || response.end());
    if (action === "attach") return (attached = response).flushHeaders();
    if (action === "wait") return sent.then(() => response.end('{"StatusCode": 0}'));
    sent = new Promise((resolve) => attached.write(output, resolve));
    if (!staysOpen) attached.end();
    response.writeHead(204).end();
  });
  server.on("upgrade", (_, socket) => {
    (attached = socket).write("HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n");
  });
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  await events.once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const docker = new Docker({ protocol: "http", host: "127.0.0.1", port, timeout });
  await runExample("modem.demuxStream =", { docker });
  return docker;
}

const run = (docker, out, err) => docker.run("image", [], [out, err], { Tty: false });

function stallingOnce(got, ms) {
  return new Writable({
    write(chunk, _, done) {
      got.write(chunk);
      if (got.chunks.length === 1) setTimeout(done, ms);
      else done();
    },
  });
}

test("run() resolves only when all is written", async (t) => {
  const docker = await daemon(t, repeat(HI, 20000));
  const wrapped = (...args) => demuxStream(...args, { backPressure: false });
  for (const decode of [demuxStream, wrapped]) {
    const got = collector();
    docker.modem.demuxStream = decode;
    await run(docker, costlyLines(got), collector());
    assert.equal(got.size, 60000);
  }
});

test("so does wait(), for a stream that the caller attached", async (t) => {
  for (const hijack of [false, true]) {
    const container = (await daemon(t, repeat(HI, 20000))).getContainer("a");
    const got = collector();
    demuxStream(await container.attach({ stream: true, hijack }), costlyLines(got));
    await container.start();
    await container.wait();
    assert.equal(got.size, 60000);
  }
});

test("wait() is not held up by a stream that stays open, or by another container's", async (t) => {
  const docker = await daemon(t, HI, { staysOpen: true });
  const container = docker.getContainer("a");
  const { stream, out } = watch(await container.attach({ stream: true }));
  await container.start();
  const order = [];
  const wait = (each) => each.wait().then(() => order.push(each.id));
  await Promise.all([container, docker.getContainer("b")].map(wait));
  assert.deepEqual([order, out.texts(), stream.readableEnded], [["b", "a"], ["hi\n"], false]);
});

test("run()'s outputs can be read afterwards", async (t) => {
  const docker = await daemon(t, Buffer.concat([repeat(ERR, 100000), HI]));
  const [out, err] = [new PassThrough(), new PassThrough()];
  await run(docker, out, err);
  assert.equal((await out.toArray()).join(""), "hi\n");
  assert.equal((await err.toArray()).join(""), "e\n".repeat(100000));
});

test("a timeout does not count the time that an output stalls", async (t) => {
  const wire = repeat(frame(1, "x".repeat(32768)), 600);
  const [followed, ran] = [collector(), collector()];
  const docker = await daemon(t, wire, { timeout: 1000 });
  const stream = await docker.getContainer("a").logs({ follow: true });
  demuxStream(stream, stallingOnce(followed, 1500), null, { backPressure: true });
  await new Promise((resolve) => stream.on("close", resolve));
  assert.equal(followed.size, 600 * 32768);

  const output = stallingOnce(ran, 1500);
  await Promise.all([run(docker, output, collector()), events.once(output, "finish")]);
  assert.equal(ran.size, 600 * 32768);
});

test("an attached stream, which dockerd would cut short, is read on behind a full output", async (t) => {
  const docker = await daemon(t, repeat(frame(1, "x".repeat(32768)), 10));
  for (const hijack of [false, true]) {
    const container = docker.getContainer("a");
    const stream = await container.attach({ stream: true, hijack });
    const { out } = watch(stream, { backPressure: true }, new Writable({ write() {} }));
    await container.start();
    await until(() => out.writableLength === 10 * 32768);
  }
});

test("a timeout still stops a silent daemon", async (t) => {
  const docker = await daemon(t, HI, { timeout: 500, staysOpen: true });
  const { stream, out } = watch(await docker.getContainer("a").logs({ follow: true }));
  await new Promise((resolve) => stream.on("close", resolve));
  assert.deepEqual(out.texts(), ["hi\n"]);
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
