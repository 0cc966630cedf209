// examples/gateway. `make bench-recipe` checks it with many clients, against a real daemon.
"use strict";
const assert = require("node:assert/strict");
const { cutShort, scenario } = require("../live/mock.js");
const { capture, count, suite, textOf, until } = require("../live/scenario.js");
const { BAD_LOGS, EXAMPLES, LAST, badRequests, generate, startGateway } = require("./common.js");

const start = (d, names, folder = EXAMPLES) =>
  startGateway(d, `${folder}/gateway 0 $socket ${names}`);
const subscribe = (d, gateway, name) => d.spawn("curl", "-sN", `${gateway.url}/logs/${name}`);

const hasClients = (gateway, clients) =>
  until(async () => (await (await fetch(`${gateway.url}/health`)).json()).clients === clients);

// Reads a whole response as a browser would, and returns the text of each kind of event.
async function eventsOf(client) {
  const texts = {};
  const { out } = await client.ends(0);
  for (const event of out.replace(/\r\n?/g, "\n").split("\n\n").slice(0, -1)) {
    const [, name, data] = /^event: (\w+)\ndata: ([^\n]*)$/.exec(event);
    texts[name] = (texts[name] ?? "") + JSON.parse(data);
  }
  return texts;
}

suite("the gateway", () => {
  scenario("real logs come through unchanged, and no text can forge an event", async (d) => {
    const forged = 'a"\r\revent: failure\rdata: "x"\r\r\n\nevent: failure\ndata: "\\"\n\n\0\xff%s';
    const names = ["binary-local", "long-json-file", "utf8-split-local", "tty-colour"];
    const logs = names.map((name) => [
      d.replay(`logs-${name}`).name,
      capture(`logs-${name}.stdout`),
    ]);
    d.answer("forged", Buffer.from(forged, "latin1"), undefined, true);
    logs.push(["forged", forged]);
    const gateway = await start(d, logs.map(([name]) => name).join(" "));
    for (const [name, text] of logs) {
      const { stdout, end, failure } = await eventsOf(subscribe(d, gateway, name));
      assert.deepEqual([stdout, end, failure], [text, "", undefined]);
    }
  });

  scenario(
    "a late client is told what it missed, and after the last the log restarts",
    async (d) => {
      d.start(d.create("web"), ["one", "two"]);
      const gateway = await start(d, "web");
      for (let round = 0; round < 2; round++) {
        const early = subscribe(d, gateway, "web");
        await until(() => /"0".*one.*two/s.test(early.out));
        const late = subscribe(d, gateway, "web");
        await until(() => late.out === 'event: start\ndata: "2"\n\n');
        for (const { child } of [early, late]) child.kill();
        await hasClients(gateway, 0);
      }
    },
  );

  scenario("podman: a stopped container's log is whole", async (d) => {
    d.podman = true;
    d.run(d.create("web"), count(1, 2000));
    const { stdout } = await eventsOf(subscribe(d, await start(d, "web"), "web"));
    assert.equal(stdout, textOf(count(1, 2000)));
  });

  // Returns the events of a log whose container stops after `beforeStop` and before `afterStop`.
  async function eventsOfRun(d, beforeStop, afterStop) {
    const web = d.start(d.create("web"), ["first"]);
    const client = subscribe(d, await start(d, "web"), "web");
    await until(() => client.out.includes("first"));
    beforeStop(web);
    d.stop(web);
    afterStop?.(web);
    return eventsOf(client);
  }

  for (const [what, lines] of [
    ["numbered", count(1, 5000)],
    ["identical", Array(5000).fill("y")],
  ])
    scenario(`podman: a live log of ${what} lines that ends early is a failure`, async (d) => {
      d.podman = true;
      const { stdout, end, failure } = await eventsOfRun(d, (web) => d.print(web, lines));
      assert.ok(stdout.length < textOf(lines).length);
      assert.equal(end, undefined);
      assert.match(failure, /lines that the live log lacked/);
    });

  scenario("a rotated log is complete, unless its last line never came", async (d) => {
    const print = (web) => d.print(web, ["second", "third"]);
    const rotate = (web) => (web.log = web.log.slice(2));
    const whole = await eventsOfRun(d, print, rotate);
    assert.deepEqual([whole.stdout, whole.end], ["first\nsecond\nthird\n", ""]);

    d.remove(d.find("web")[0]);
    const cut = await eventsOfRun(d, print, (web) => rotate(web) && d.print(web, ["last"]));
    assert.match(cut.failure, /lines that the live log lacked/);
  });

  scenario("the live log of a removed container is trusted, except on podman", async (d) => {
    const remove = (web) => d.remove(web);
    const replace = (web) => remove(web) || d.create("web");
    assert.equal((await eventsOfRun(d, () => {}, remove)).end, "");
    d.podman = true;
    assert.match((await eventsOfRun(d, () => {}, replace)).failure, /could not be checked/);
  });

  // The sanitizers would hide its memory.
  for (const folder of [EXAMPLES, "build/examples"])
    scenario(
      `a client that stops reading is dropped, and spares the rest: ${folder}`,
      async (d) => {
        const { bytes, out, err } = await generate(d, "log", "logs --size 20M");
        const gateway = await start(d, "web", folder);
        const allJoined = hasClients(gateway, 3);
        d.answer("web", bytes, (response) => allJoined.then(() => response.end(bytes)));
        const before = gateway.usage.peakKib;
        d.shell(`curl -sN ${gateway.url}/logs/web | sleep 600`);
        for (const reader of [subscribe(d, gateway, "web"), subscribe(d, gateway, "web")]) {
          const { stdout, stderr } = await eventsOf(reader);
          assert.ok(stdout === out && stderr === err);
        }
        await hasClients(gateway, 0);
        assert.equal(gateway.err, "gateway: web: dropped a client that had stopped reading\n");
        if (folder !== EXAMPLES) assert.ok(gateway.usage.peakKib <= before + 4096);
      },
    );

  scenario("a log that ends badly is named, and loses nothing", async (d) => {
    const gateway = await start(d, "web");
    for (const [log, cause, send] of [...BAD_LOGS, [LAST, "transfer closed", cutShort]]) {
      const web = d.answer("web", log, send);
      const { stdout, failure } = await eventsOf(subscribe(d, gateway, "web"));
      assert.equal(stdout, "last");
      assert.match(failure, new RegExp(cause));
      await until(() => gateway.err.includes(`web: ${failure}`));
      d.remove(web);
    }
  });

  scenario("a request that fails is named, and only the given names are served", async (d) => {
    const gateway = await start(d, "absent moved headless huge");
    d.create("huge", { driver: "x".repeat(1 << 20) });
    for (const [name, cause] of [...badRequests(d), ["huge", /over 1 MiB/]])
      assert.match((await eventsOf(subscribe(d, gateway, name))).failure, cause);
    assert.equal((await fetch(`${gateway.url}/logs/${d.create("other").name}`)).status, 404);
  });

  scenario("it refuses to start badly", async (d) => {
    const { port } = new URL((await start(d, "web")).url);
    await d.shell(`${EXAMPLES}/gateway ${port} $socket web`).ends(1, /Address already in use/);
    await d.shell(`${EXAMPLES}/gateway 65536 $socket web`).ends(1, /65536 is not a port/);
    await d.shell(`${EXAMPLES}/gateway 0 $socket web >/dev/full`).ends(1, /stdout: No space left/);
  });
});
