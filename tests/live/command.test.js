// The follower's arguments, environment, output and reports.
"use strict";
const assert = require("node:assert/strict");
const { cutShort, frame, refuse, scenario, stamp } = require("./mock.js");
const { capture, count, sleep, suite, textOf, until } = require("./scenario.js");

const FRAGMENT = "x".repeat(16384);

suite("arguments and the environment", () => {
  scenario("--socket wins, and other kinds of host are refused", async (d) => {
    await d.follow("--socket", `${d.folder}/none`, "web").ends(1, /reach .*none: No such file/);
    await d.follow().ends(2, /at least one container/);
    d.env.DOCKER_HOST = "ssh://127.0.0.1:1";
    await d.follow("web").ends(2, /not 'ssh:\/\/127.0.0.1:1'/);
  });

  // The program that says which address is chosen connects to nothing.
  scenario("the daemon is found as the docker command finds it", async (d) => {
    const hosts = (...values) => values.map((host) => `DOCKER_HOST='${host}' DOCKER_TLS_VERIFY=`);
    for (const [expected, ...environments] of [
      ["/var/run/docker.sock", "", ...hosts("", " ", "unix://")],
      ["/a/b", ...hosts("/a/b", "unix:///a/b", " /a/b ", "/a/b\r")],
      ["./a", ...hosts("./a")],
      ["../a", ...hosts("../a")],
      ["http://localhost:2375", ...hosts("tcp://", "tcp://localhost", "tcp://:2375", "localhost")],
      ["http://proxy:80/docker", ...hosts("tcp://proxy:80/docker/")],
      ["http://[::1]:2375", ...hosts("tcp://[::1]")],
      ["refused", ...hosts("ssh://a", "http://a", "fd://")],
      ["refused", ...hosts("tcp://a:b", "tcp://a:99999", "tcp://a b")],
      ["/a", "DOCKER_HOST=/a DOCKER_TLS_VERIFY=1"],
      ["https://a:1", "DOCKER_HOST=a:1 DOCKER_TLS=1"],
      ["https://a:1 /h/.docker/ca.pem", "DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=0"],
      ["https://a:1 /c/ca.pem", "DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=1 DOCKER_CONFIG=/c"],
      ["https://a:1 /p/ca.pem", "DOCKER_HOST=a:1 DOCKER_CERT_PATH=/p DOCKER_CONFIG=/c"],
      ["https://localhost:2376 /h/.docker/ca.pem", "DOCKER_TLS_VERIFY=1"],
      ["https://localhost:2376", "DOCKER_TLS=1"],
    ])
      for (const variables of environments) {
        const found = await d.output(`env -i HOME=/h ${variables} build/tests/endpoint`);
        assert.equal(found, `${expected}\n`, variables);
      }
  });

  scenario("it agrees on an API version, for a proxy that allows no other path", async (d) => {
    d.run(d.create("web"), ["one"]);
    for (const [offered, forced, used] of [
      ["1.41", "", "1.41"],
      ["1.99", "", "1.52"],
      ["1.41", "1.30", "1.30"],
    ]) {
      const isAllowed = (path) => path === "/_ping" || path.startsWith(`/v${used}/`);
      d.intercept = (url, response) => !isAllowed(url.pathname) && refuse(response, 403, "No");
      d.headers["Api-Version"] = offered;
      d.env.DOCKER_API_VERSION = forced;
      await d.follow("web").shows(["one"]);
    }
  });

  scenario("--since and --tail are read as the docker command reads them", async (d) => {
    async function asks(...flags) {
      await d.follow(...flags, "web").ends(0);
      const { searchParams } = d.requests.at(-1);
      return `${searchParams.get("tail")} ${searchParams.get("since")}`;
    }

    d.run(d.create("web"), []);
    d.env.TZ = "EST5";
    assert.equal(await asks("-t", "-n", "5"), "5 null");
    assert.equal(await asks("--tail", "2", "--since", "0001-01-01T00:00:00Z"), "2 null");
    for (const all of ["all", "-1"])
      assert.equal(await asks("--tail", all, "--since="), "null null");
    for (const time of [
      ...["2026-01-02T05:00:00Z", "2026-01-02T06:00:00+01:00", "2026-01-02T04:00-01:00"],
      ...["2026-01-02T05Z", "2026-01-02T00:00:00.0", "2026-01-02T00:00", "2026-01-02T00"],
      ...["2026-01-02", "2026-01-02-05:00", "1767330000"],
    ])
      assert.equal(await asks("--since", time), "null 1767330000.000000000", time);
    assert.equal(await asks("--since=2026-01-02T03:04:05.000000006Z"), "null 1767323045.000000006");
    assert.equal(await asks("--since", "1767330000.25"), "null 1767330000.250000000");
    for (const duration of ["1h30m", "1.5h", "90m", "5400s", "5400000ms"]) {
      const before = Math.floor(Date.now() / 1000);
      const now = Number((await asks("--since", duration)).split(" ")[1]) + 5400;
      assert.ok(before <= now && now <= Date.now() / 1000, duration);
    }
  });

  scenario("a bad --since or --tail is refused", async (d) => {
    for (const time of [
      ...["1d", "10M", "m", "1h30", "1e3s", "10 m", "yesterday", "2026-02-30", "2026-01-02T3"],
      ...["2026-01-02T03:", "2026-01-02 03:04:05", "2026-01-02T03:04:05Z x", "01/02/2026"],
      ...["1767330000000", "-9999999h"],
    ])
      await d.follow("--since", time, "web").ends(2, new RegExp(`not '${time}'`));
    for (const tail of ["", "ten", "5x", "1.5"])
      await d.follow("--tail", tail, "web").ends(2, /--tail/);
  });

  scenario("a name may start with a slash", async (d) => {
    d.run(d.create("web"), ["one"]);
    assert.equal(await d.output("$FOLLOW /web"), "/web | one\n");
    await d.follow("", "/", "..").ends(1, /^(.*not a container's name\n){3}$/);
  });

  scenario("make installs it once it is built", async (d) => {
    d.run(d.create("web"), ["one"]);
    const script = `make -s install PREFIX=$tmp/to >/dev/null && $tmp/to/bin/unmux-follow web &&
      cmp $tmp/to/share/man/man1/unmux-follow.1 programs/follow/unmux-follow.1 &&
      make -s uninstall PREFIX=$tmp/to >/dev/null && find $tmp/to -type f`;
    assert.equal(await d.output(script), "web | one\n");
  });
});

suite("lines", () => {
  scenario("they are labelled, keep their stream, and end in a newline", async (d) => {
    const names = ["logs-interleaved", "logs-long-nl-json-file", "logs-tty-lookalike"];
    for (const name of [...names, "logs-no-newline-local"]) d.replay(name);
    const f = d.follow(...names, "logs-no-newline-local");
    await f.ends(0, textOf([1, 2, 3].map((n) => `logs-interleaved | err ${n}`)));
    for (const name of names) assert.equal(f.textAfter(`${name} | `), capture(`${name}.stdout`));
    assert.equal(f.textAfter("logs-no-newline-local | "), "one\ntwo\n");
  });

  for (const [daemon, podman, headers, driver] of [
    ["journald", false, {}, "journald"],
    ["podman", true, {}],
    ["podman behind a proxy that replaces Server", true, { Server: "nginx" }],
  ])
    scenario(`fragments that are stamped anew are one line, from ${daemon}`, async (d) => {
      Object.assign(d, { podman, headers });
      const web = d.run(d.create("web", { driver }), [{ text: FRAGMENT }, "y"]);
      await d.follow("-t", "web").shows([`${stamp(web.log[0].time)} ${FRAGMENT}y`]);
    });

  for (const tty of [false, true])
    scenario(`a long line that lost its newline swallows no other, tty ${tty}`, async (d) => {
      const time = d.tick();
      const long = [FRAGMENT, "y"].map((text) => ({ text, time }));
      d.run(d.create("web", { driver: "local", tty }), [...long, "next"]);
      await d.follow("web").shows([`${FRAGMENT}y`, "next"]);
    });

  for (const tty of [false, true])
    scenario(`only a line longer than the buffer comes in parts, tty ${tty}`, async (d) => {
      for (const size of [262143, 262144, 300000]) {
        const time = d.tick();
        const line = "x".repeat(size);
        const texts = `${line}${tty ? "\r" : ""}\n`.match(/[^]{1,16384}/g);
        d.run(d.create(`w${size}`, { tty }), [...texts.map((text) => ({ text, time })), "end"]);
        const { lines } = await d.follow(`w${size}`).ends(0);
        assert.equal(lines.length, size > 262144 ? 3 : 2);
        assert.equal(lines.join(""), `${line}end`);
      }
    });

  scenario("an unfinished line is shown after a silence", async (d) => {
    const time = d.tick();
    const record = (stream, text) => ({ stream, text, time });
    const web = d.start(d.create("web"), [record(1, "Name: "), record(2, "50%")]);
    const f = d.follow("-t", "web");
    const label = `web | ${stamp(time)}`;
    await until(() => f.err);
    d.stop(d.print(web, [record(1, "me\n"), record(2, "\n")]));
    await f.ends(0, `${label} 50%\n`);
    assert.equal(f.out, `${label} Name: \n${label} me\n`);
  });

  scenario("podman: a log is whole if its container floods and exits, and later too", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["0"]);
    const f = d.follow("web");
    await f.shows(["0"]);
    d.stop(d.print(web, count(1, 5000)));
    await f.endsWith(count(0, 5000));
    await d.follow("web").endsWith(count(0, 5000));
  });

  scenario("podman: a paused container is followed until it exits", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["one"]);
    web.state.Paused = true;
    const f = d.follow("web");
    await f.shows(["one"]);
    web.state.Paused = false;
    d.stop(d.print(web, ["two"]));
    await f.endsWith(["one", "two"]);
  });

  scenario("a job that removes itself ends well, unless podman cut its log", async (d) => {
    for (const podman of [false, true]) {
      d.podman = podman;
      const job = d.start(d.create("job"), ["0"]);
      const f = d.follow("job");
      await f.shows(["0"]);
      d.remove(d.print(job, count(1, 5000)));
      if (podman) await f.ends(1, /removed before its log was read/);
      else await f.endsWith(count(0, 5000));
    }
  });

  scenario("podman: with --rm, the live log is shown, and reported as unchecked", async (d) => {
    d.podman = true;
    const job = d.start(d.create("job", { rm: true }), ["first"]);
    const f = d.follow("job");
    await f.shows(["first"]);
    d.remove(d.print(job, ["last"]));
    await f.ends(1, /^unmux-follow: job: lines may be missing or torn: with --rm.*\n$/);
    await f.shows(["first", "last"]);
  });

  scenario("a TTY's unfinished line is shown after a silence, and once", async (d) => {
    const web = d.start(d.create("web", { tty: true }), [{ text: FRAGMENT }]);
    const f = d.follow("web");
    await f.shows([FRAGMENT]);
    d.stop(d.print(web, [{ text: "y\n", time: web.log[0].time }]));
    await f.endsWith([FRAGMENT, "y"]);
  });
});

suite("the output", () => {
  scenario("a shared pipe stays blocking, and its lines do not mix", async (d) => {
    d.stop(d.flood("flood", 20000));
    const f = d.shell(`{ $FOLLOW flood & seq 10000 | dd bs=1 status=none || echo failed; wait; } |
      { sleep 0.3 && cat; }`);
    const ours = /flood \| \d+ x{90}\n/g;
    await f.ends(0);
    assert.equal(f.out.match(ours).length, 20000);
    assert.equal(f.out.replace(ours, ""), textOf(count(1, 10000)));
  });

  for (const [signal, status, width] of [
    ["TERM", 143, 90],
    ["INT", 130, 90],
    ["HUP", 129, 5000],
    ["TERM", 143, 100000],
  ])
    scenario(`SIG${signal} ends it after a whole line of ${width} bytes`, async (d) => {
      d.flood("flood", Infinity, width);
      const f = d.shell(`mkfifo $tmp/pipe; env --default-signal=INT $FOLLOW flood >$tmp/pipe &
        { dd bs=1000 count=333 iflag=fullblock status=none; sleep 0.1; kill -s ${signal} $!; cat
        } <$tmp/pipe; wait $! 2>/dev/null`);
      await f.ends(status);
      assert.ok(f.out.endsWith(` ${"x".repeat(width)}\n`));
    });

  scenario("a full disk or a closed output is an error", async (d) => {
    d.replay("logs-interleaved");
    d.replay("exec-seq20000");
    for (const word of ["logs-interleaved", "--help", "--version"])
      await d.shell(`$FOLLOW ${word} >/dev/full`).ends(1, /No space left/);
    await d.shell("$FOLLOW logs-interleaved >&-").ends(1, /stdout is closed/);
    await d.shell("$FOLLOW logs-interleaved 2>&- >/dev/null").ends(1);
    const f = await d.shell("$FOLLOW exec-seq20000 <&- 2>&-").ends(0);
    assert.equal(f.textAfter("exec-seq20000 | "), capture("exec-seq20000.stdout"));
  });

  for (const lines of [3, 20000])
    scenario(`it ends with its reader, in a silence after ${lines} lines`, async (d) => {
      d.flood("web", lines);
      const reader = `{ sleep 0.2 && head -n ${lines} >/dev/null; }`;
      await d.shell(`{ $FOLLOW web; echo $? >&2; } | ${reader}`).ends(0, "141\n");
    });
});

suite("reports", () => {
  async function inTwoParts(response, body) {
    response.write(body.subarray(0, -9));
    await sleep(99);
    response.end(body.subarray(-9));
  }

  for (const [fault, name, send, tty] of [
    ["No such container", "missing"],
    ["daemon error: Error grabbing logs", "logs-error-local", inTwoParts],
    ["lost the daemon", "follow-daemon-killed", cutShort],
    ["configured logging driver", "error-driver-none", (r, body) => r.writeHead(501).end(body)],
    ["input truncated in a header at offset 148", "follow-cut-header"],
    ["unknown stream in a header at offset 0", "logs-tty-colour", undefined, false],
  ])
    scenario(`"${fault}" is reported by name, while others carry on`, async (d) => {
      if (name !== "missing") d.replay(name, send, tty);
      d.replay("exec-seq20000");
      const f = d.follow(name, "exec-seq20000");
      await f.ends(1, new RegExp(`^unmux-follow: ${name}: ${fault}`, "m"));
      assert.equal(f.err.match(/^unmux-follow/gm).length, 1);
      assert.equal(f.textAfter("exec-seq20000 | "), capture("exec-seq20000.stdout"));
      await d.follow("--reattach", name).ends(1, new RegExp(fault)); // waiting cannot help
    });

  scenario("an HTTP error keeps its status, and 4 KiB of its message", async (d) => {
    for (const size of [2048, 99999]) {
      d.answer(`w${size}`, "w".repeat(size), (response, text) => refuse(response, 500, text));
      const message = "w".repeat(Math.min(size, 4096));
      await d.follow(`w${size}`).ends(1, `unmux-follow: w${size}: ${message} (HTTP 500)\n`);
    }
  });

  scenario("every line of a report is labelled", async (d) => {
    const error = "unmux-follow: a: daemon error:";
    d.answer("a", frame(3, "one\ntwo\n"));
    d.answer("b", "Bad\nGateway %s\n", (response, body) => response.writeHead(502).end(body));
    d.run(d.create("c\nd"), ["one"]);
    await d.follow("a").ends(1, `${error} one\n${error} two\n`);
    await d.follow("b").ends(1, "unmux-follow: b: Bad\nunmux-follow: b: Gateway %s (HTTP 502)\n");
    await d.follow("e\nf").ends(1, "unmux-follow: e?f: No such container (HTTP 404)\n");
    assert.equal((await d.follow("c\nd").ends(0)).out, "c?d | one\n");
  });

  scenario("a daemon that never answers is reported, but a quiet log is not", async (d) => {
    const deaf = count(1, 40);
    const quiet = ["quiet", "shy"].map((name) => d.start(d.create(name)));
    quiet[1].serve = async (response, url) => {
      await until(() => !quiet[1].state.Running); // not even its head comes
      d.serveLog(quiet[1], url, response);
    };
    d.intercept = (url) => /\/\d+\/json/.test(url.pathname);
    const f = d.follow("quiet", "shy", ...deaf);
    await until(() => f.err.split("\n").length > deaf.length);
    await sleep(1000);
    for (const c of quiet) d.stop(d.print(c, ["at last"]));
    const reports = /^(unmux-follow: \d+: the daemon at .* did not answer in 10 s\n){40}$/;
    await f.endsWith(["at last", "at last"], 1, reports);
  });
});

// It runs alone, since beside other scenarios the mock can take over 10 s to send 2 MiB.
scenario("an inspection of 15 MB is refused at a stated limit, in little memory", async (d) => {
  const body = Buffer.concat([Buffer.from("["), Buffer.alloc(15e6, "{},"), Buffer.from("{}]")]);
  d.intercept = (url, response) => url.pathname.endsWith("/json") && response.end(body);
  const f = await d.shell("/usr/bin/time -f %M $FOLLOW web").ends(1, /over the limit of 2 MiB/);
  assert.ok(Number(f.err.match(/(\d+)\n$/)[1]) < 28000, f.err);
});
