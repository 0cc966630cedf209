// The filter, the Node.js package and the follower against a real dockerd.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { PassThrough } = require("node:stream");
const { text } = require("node:stream/consumers");
const Docker = require("dockerode");
const { demuxStream } = require("unmux");
const { scenario } = require("./real.js");
const { count, suite, textOf, until } = require("./scenario.js");

const MIXED = "seq 3000; seq 9 >&2; head -c 40000 /dev/zero | tr '\\0' x; echo; printf end";
const PRINTED = {
  out: `${textOf([...count(1, 3000), "x".repeat(40000)])}end`,
  err: textOf(count(1, 9)),
};

const api = (path) => `curl -sSfN --unix-socket $socket "http://localhost/${path}"`;

async function gives(program, { out, err }) {
  await program.ends(0, err);
  assert.equal(program.out, out);
}

// What the follower should print for a container.
async function labelledLog(d, name, ...flags) {
  const { out, err } = await d.logs(name, ...flags);
  const label = (log) => log.replace(/([^\n]+)\n?/g, `${name} | $1\n`);
  return { out: label(out), err: label(err) };
}

async function damage(d, name, file, bytes) {
  const id = (await d.docker("inspect", "-f", "{{.Id}}", name)).trim();
  const root = (await d.docker("info", "-f", "{{.DockerRootDir}}")).trim();
  fs.appendFileSync(`${root}/containers/${id}/${file(id)}`, bytes);
}

suite("the filter and the package", () => {
  for (const tty of [false, true])
    scenario(`a log is what the docker command gives, tty ${tty}`, async (d) => {
      const name = `log-${tty}`;
      const logs = `containers/${name}/logs?stdout=1`;
      await d.run(name, MIXED, `--tty=${tty}`, "--label=app=web shop", "--log-opt=labels=app");
      const log = await d.logs(name);
      assert.ok(log.out.endsWith("end"));
      await gives(d.shell(`${api(`${logs}&stderr=1`)} | build/unmux`), log);

      const [, example] = /```js\n(.*?)```/s.exec(fs.readFileSync("programs/node/README.md"));
      fs.writeFileSync(`${d.folder}/example.js`, example);
      await gives(d.shell(`node $tmp/example.js ${name}`), log);

      const prefixed = tty
        ? `${api(`${logs}&timestamps=1`)} | build/unmux --timestamps`
        : `${api(`${logs}&timestamps=1&details=1`)} | build/unmux --timestamps --details`;
      const prefix = tty ? /^20\S+Z /gm : /^20\S+Z app=web\+shop /gm;
      assert.equal((await d.output(prefixed)).replace(prefix, ""), log.out);
    });

  scenario("attach gives what was printed", async (d) => {
    const attach = api("containers/attached/attach?stream=1&stdout=1&stderr=1");
    await d.create("attached", MIXED);
    const filter = d.shell(`${attach} -X POST -D $tmp/head | build/unmux`);
    await until(() => fs.statSync(`${d.folder}/head`, { throwIfNoEntry: false })?.size);
    await d.docker("start", "attached");
    await gives(filter, PRINTED);
  });

  scenario("so does exec", async (d) => {
    const settings = { Cmd: ["sh", "-c", MIXED], AttachStdout: true, AttachStderr: true };
    const id = await d.start("shell", "sleep 600");
    const container = new Docker({ socketPath: d.socket }).getContainer(id);
    const start = api(`exec/${(await container.exec(settings)).id}/start`);
    await gives(d.shell(`${start} -H Content-Type:application/json -d {} | build/unmux`), PRINTED);

    const stream = await (await container.exec(settings)).start({ hijack: true });
    const [out, err] = [new PassThrough(), new PassThrough()];
    demuxStream(stream, out, err);
    stream.on("end", () => [out, err].forEach((output) => output.end()));
    assert.deepEqual(await Promise.all([text(out), text(err)]), [PRINTED.out, PRINTED.err]);
  });
});

suite("the follower", () => {
  for (const tty of [false, true]) {
    scenario(`each flag gives what docker logs gives, tty ${tty}`, async (d) => {
      const name = `flags-${tty}`;
      await d.run(name, MIXED, `--tty=${tty}`);
      const [middle] = (await d.logs("-t", name)).out.split("\n")[300].split(" ");
      const unix = (await d.output(`date -d ${middle} +%s.%N`)).trim();
      const zoned = (await d.output(`TZ=EST5 date -d ${middle} +%FT%T.%N%:z`)).trim();
      for (const flags of [
        ...["0", "7", "all"].map((tail) => ["--tail", tail]),
        ...[middle, unix, zoned, "10m", "-1h"].map((time) => [`--since=${time}`]),
        ["--since", middle, "--tail", "2900"],
      ])
        await gives(d.follow(name, ...flags), await labelledLog(d, name, ...flags));
      await d.follow(name, "missing").ends(1, /^unmux-follow: missing: No such container/m);
    });

    scenario(`the local driver's long line swallows no other, tty ${tty}`, async (d) => {
      const script = "head -c 20000 /dev/zero | tr '\\0' x; echo; echo next";
      await d.run(`local-${tty}`, script, "--log-driver=local", `--tty=${tty}`);
      await d.follow(`local-${tty}`).endsWith(["x".repeat(20000), "next"]);
    });

    scenario(`a restart in mid-line starts a new line, tty ${tty}`, async (d) => {
      const id = await d.start(`torn-${tty}`, "printf 'hello\\nbye'; sleep 600", `--tty=${tty}`);
      const f = d.follow("--reattach", id);
      await until(() => f.lines.length >= 1);
      await d.docker("restart", id);
      await until(() => f.lines.length >= 3);
      await d.docker("stop", id);
      await f.shows(["hello", "bye", "hello", "bye"]);
    });

    scenario(`--reattach -t equals docker logs across two restarts, tty ${tty}`, async (d) => {
      const name = `again-${tty}`;
      await d.start(name, "seq 3 >&2; sleep 0.1; seq 3000; sleep 600", `--tty=${tty}`);
      const f = d.follow("--reattach", "-t", name);
      for (const run of [1, 2, 3]) {
        if (run > 1) await d.docker("restart", name);
        await until(() => f.lines.length >= run * (tty ? 3003 : 3000));
      }
      const log = await labelledLog(d, name, "-t");
      await d.docker("rm", "-f", name);
      await gives(f, log);
    });
  }

  // The anchor keeps the follower waiting, however long the name is gone.
  scenario("a name is followed through its recreation, and into a job with --rm", async (d) => {
    await d.create("anchor", "true");
    await d.start("web", "seq 3; sleep 600");
    await until(async () => (await d.logs("web")).out.includes("3"));
    const f = d.follow("--reattach", "--tail", "1", "web", "anchor");
    await f.shows(["3"]);
    await d.create("next", "seq 4 6", "-t");
    await d.output("docker rm -f web && docker rename next web && docker start web");
    await f.shows(count(3, 6));
    await d.docker("rm", "-f", "web");
    await d.start("web", "seq 7 9; sleep 600", "--rm");
    await f.shows(count(3, 9));
  });

  scenario("a resume stops short of a half-written record", async (d) => {
    await d.run("damaged", "seq 3", "--log-driver=local");
    await damage(d, "damaged", () => "local-logs/container.log", "\0\0\0\x40half of a record");
    await d.output("docker start damaged && docker wait damaged");
    assert.equal(await d.output("docker logs --tail 4 damaged 2>/dev/null || true"), "");
    const f = d.follow("--reattach", "--tail", "2", "damaged");
    await f.shows(["2", "3"]);
    await d.docker("start", "damaged");
    await f.shows(["2", "3", "1", "2", "3"]);
    assert.equal(f.err, "");
  });

  scenario("a half-written record is reported, and the later runs are shown", async (d) => {
    await d.run("half", "seq 2");
    await damage(d, "half", (id) => `${id}-json.log`, '{"log":"half of a rec');
    await d.output("for run in 1 2 3; do docker start half && docker wait half; done");
    const f = d.follow("--reattach", "half");
    await f.shows([..."1221212"]); // the line after the damage is lost with it
    await until(() => f.err.includes("lines may be missing"));
  });
});

async function restartDaemon(d, signal) {
  await d.output(`daemon=$(cat $DAEMON_PIDFILE) && kill -s ${signal} $daemon && exec 2>&1 &&
    while kill -0 $daemon || ! docker version; do sleep 0.1; done`);
}

// These two end the daemon, so they run alone.
scenario("a daemon that dies is reported, and with --reattach outlived", async (d) => {
  await d.output("docker ps -q | xargs -r docker kill");
  const padding = "x".repeat(500);
  await d.run("busy", `seq 6000 | sed 's/$/${padding}/'`);
  const [once, always] = [d.follow("busy"), d.follow("--reattach", "busy")];
  for (const { child } of [once, always]) child.stdout.once("data", () => child.stdout.pause());
  await until(() => once.out && always.out);
  await restartDaemon(d, "KILL");
  for (const { child } of [once, always]) child.stdout.resume();
  await once.ends(1, /unmux-follow: busy: lost the daemon/);
  await always.shows(count(1, 6000).map((line) => line + padding));
  assert.match(always.err, /^(unmux-follow: busy: .*; trying again\n)+$/);
});

scenario("--reattach outlives a daemon that restarts its containers", async (d) => {
  const lines = count(1, 3000);
  const id = await d.start("always", "seq 3000; sleep 600", "--restart=always");
  const f = d.follow("--reattach", id);
  await f.shows(lines);
  await restartDaemon(d, "TERM");
  await f.shows([...lines, ...lines]);
  await d.docker("rm", "-f", id);
  await f.endsWith([...lines, ...lines], 0, /^(.*; trying again\n)*$/);
});
