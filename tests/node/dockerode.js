// Through dockerode, against a daemon that sends what a test gives it.
"use strict";
const assert = require("node:assert/strict");
const events = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { PassThrough, Writable } = require("node:stream");
const { test } = require("node:test");
const util = require("node:util");
const Docker = require("dockerode");
const { demuxStream } = require("unmux");
const { HI, BACKLOG, BACKLOG_TEXT, cases, collector, costlyLines } = require("./common.js");
const { frame, repeat, until, watch } = require("./common.js");

const ID = "a".repeat(64);
const BLOCK = frame(1, "x".repeat(32768));
const AsyncFunction = (async () => {}).constructor;
const readme = fs.readFileSync("programs/node/README.md", "utf8");

function runExample(word, variables) {
  const scope = { demuxStream, events, util, ...variables };
  const code = readme.match(/(?<=```js\n)[^]*?(?=```)/g).find((each) => each.includes(word));
  return new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
}

// Like a real one, it sends a container's output once that has started, and answers /wait once the
// socket has taken the output.
async function daemon(t, output, { timeout, staysOpen, agent } = {}) {
  let attached;
  let sent;
  const server = http.createServer((request, response) => {
    const [, action] = request.url.match(/(\w+)(\?|$)/);
    if (action === "create") return response.writeHead(201).end(`{"Id": "${ID}"}`);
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
  t.after(() => server.close().closeAllConnections());
  await events.once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const docker = new Docker({ protocol: "http", host: "127.0.0.1", port, timeout, agent });
  await runExample("modem.demuxStream =", { docker });
  return { server, docker, container: docker.getContainer(ID) };
}

async function attachAndStart(container, how, options) {
  const call = watch(await container.attach({ stream: true, ...how }), options);
  await container.start();
  return call;
}

test("run() resolves only when all is written, to outputs that are costly or unread", async (t) => {
  const { docker } = await daemon(t, Buffer.concat([BACKLOG, repeat(frame(2, "e"), 100000)]));
  const got = collector();
  const err = new PassThrough();
  await docker.run("image", [], [costlyLines(got), err], { Tty: false });
  assert.equal(String(got.bytes()), BACKLOG_TEXT);
  assert.equal((await err.toArray()).join(""), "e".repeat(100000));
});

test("so it does through a wrapper that turns back-pressure off", async (t) => {
  const { docker } = await daemon(t, BACKLOG);
  const got = collector();
  docker.modem.demuxStream = (...args) => demuxStream(...args, { backPressure: false });
  await docker.run("image", [], [costlyLines(got), collector()], { Tty: false });
  assert.equal(got.size, BACKLOG_TEXT.length);
});

const ATTACHED = {
  "a response": {},
  "a hijacked socket": { hijack: true },
  "a response with stdin": { stdin: true },
  "a hijacked socket with stdin": { hijack: true, stdin: true },
};

async function checkWait(how, t) {
  const { container } = await daemon(t, BACKLOG);
  const got = collector();
  await attachAndStart(container, how, { out: costlyLines(got) });
  await container.wait();
  assert.equal(got.size, BACKLOG_TEXT.length);
}

cases("so does wait(), for", checkWait, ATTACHED);

async function checkOtherName({ name, how, agent, ranBefore, copies = 1 }, t) {
  const { docker, container } = await daemon(t, repeat(BACKLOG, copies), { agent });
  const got = collector();
  if (ranBefore) await (await attachAndStart(container)).done;
  await attachAndStart(docker.getContainer(name), how, { out: costlyLines(got) });
  await container.wait();
  assert.equal(got.size, copies * BACKLOG_TEXT.length);
}

// Like those of TLS and SSH, its sockets do not come from net.connect().
const otherAgent = new http.Agent();
otherAgent.createConnection = ({ port, host }) => new net.Socket().connect(port, host);

cases("and so it does if the attach has", checkOtherName, {
  "the container's name, and over a second's work": { name: "web", copies: 10 },
  "the name, after a run that was attached by ID": { name: "web", ranBefore: true },
  "the container's name, and stdin": { name: "web", how: { stdin: true } },
  "a name that is longer than an ID": { name: "web".repeat(30) },
  "a short ID": { name: ID.slice(0, 12), how: { hijack: true } },
  "a socket that hides its request": {
    name: ID,
    how: { hijack: true, stdin: true },
    agent: otherAgent,
  },
});

test("wait() is not held up for ever by a busy stream that might have been its own", async (t) => {
  const { docker, container } = await daemon(t, HI, { staysOpen: true });
  const { stream, out } = await attachAndStart(docker.getContainer("other"));
  const mark = stream.readableHighWaterMark;
  const timer = setInterval(() => stream.push(HI), 5);
  const waits = Array.from({ length: 20 }, () => container.wait());
  await Promise.all(waits).finally(() => clearInterval(timer));
  assert.ok(out.size > 3);
  assert.equal(stream.readableHighWaterMark, mark);
});

async function checkPace(how, t) {
  const { container } = await daemon(t, repeat(BLOCK, 10));
  const out = new Writable({ write() {} });
  await attachAndStart(container, how, { out, backPressure: true });
  await until(() => out.writableLength === 10 * 32768);
}

cases("a full output does not stop what dockerd would cut short:", checkPace, ATTACHED);

test("wait() is not held up by a stream that stays open, or by another container's", async (t) => {
  const { docker, container } = await daemon(t, HI, { staysOpen: true });
  const { log } = await attachAndStart(container);
  const order = [];
  const wait = (each) => each.wait().then(() => order.push(each.id[0]));
  await Promise.all([container, docker.getContainer("b".repeat(64))].map(wait));
  assert.deepEqual([order, log], [["b", "a"], ["hi\n"]]);
});

function stallingOnce(got) {
  return new Writable({
    write(chunk, _, done) {
      got.write(chunk);
      if (got.chunks.length === 1) setTimeout(done, 1500);
      else done();
    },
  });
}

test("a timeout does not count the time that an output stalls", async (t) => {
  const { docker, container } = await daemon(t, repeat(BLOCK, 600), { timeout: 1000 });
  const followed = collector();
  const stream = await container.logs({ follow: true });
  await watch(stream, { out: stallingOnce(followed), backPressure: true }).done;
  assert.equal(followed.size, 600 * 32768);

  const ran = collector();
  const out = stallingOnce(ran);
  await Promise.all([docker.run("image", [], [out], { Tty: false }), events.once(out, "finish")]);
  assert.equal(ran.size, 600 * 32768);
});

// The last line is unfinished, so it is written when the stream is over.
async function checkStop({ stdin, timeout, stop, cause }, t) {
  const { server, container } = await daemon(t, frame(1, "a\nb"), { staysOpen: true, timeout });
  const controller = new AbortController();
  const how = { stdin, abortSignal: controller.signal };
  const { stream, out, faults } = await attachAndStart(container, how, { writes: "lines" });
  await until(() => out.size > 0);
  stop?.({ server, controller, stream });
  await until(() => out.size === 3);
  const seen = faults.map((fault) => `${fault.code} ${fault.cause.code}`);
  assert.deepEqual(seen, cause ? [`UNMUX_TRUNCATED ${cause}`] : []);
}

const DIES = { stop: ({ server }) => server.closeAllConnections(), cause: "ECONNRESET" };

cases("only a daemon's death is a fault, and nothing is lost, when", checkStop, {
  "the caller aborts": { stop: ({ controller }) => controller.abort() },
  "the request is destroyed": { stop: ({ stream }) => stream.req.destroy() },
  "the response is destroyed": { stop: ({ stream }) => stream.destroy() },
  "a silent daemon times out": { timeout: 1000 },
  "the daemon dies": DIES,
  "a stream with stdin is destroyed": { stdin: true, stop: ({ stream }) => stream.destroy() },
  "a stream with stdin is ended": { stdin: true, stop: ({ stream }) => stream.end() },
  "the daemon dies behind a stream with stdin": { stdin: true, ...DIES },
});

test("a log that dockerode parses is named as the cause, and the way round gives it", async (t) => {
  for (const text of ['{"a":1}\r\n', "42\r\n", '"a"\r\n']) {
    const { docker, container } = await daemon(t, text);
    const stdout = collector();
    const parsed = await container.logs({ stdout: true });
    assert.throws(() => demuxStream(parsed, stdout), /TypeError.*dockerode parses a log/);
    await runExample("isStream", { docker, container, stdout, stderr: null });
    assert.equal(String(stdout.bytes()), text);
  }
});
