// The follower's arguments, environment, output and reports.
"use strict";
const assert = require("node:assert/strict");
const { frame, refuse, stamp } = require("./mock.js");
const { count, scenario, sleep, stdoutOf, suite, until } = require("./scenario.js");

const ENDPOINT = process.env.ENDPOINT ?? "build/tests/endpoint";
const FRAGMENT = "x".repeat(16384);

const scripted = (d, name, serve) => d.start(d.create(name, { serve }));

// What the follower adds to its request for a stopped container's lines, given the flags.
async function asks(d, ...flags) {
  if (d.containers.size === 0) d.run(d.create("web"), []);
  d.env.TZ = "EST5";
  await d.follow(...flags, "web").ends(0);
  const { searchParams } = d.requests.at(-1);
  return `${searchParams.get("tail")} ${searchParams.get("since")}`;
}

suite("arguments and the environment", () => {
  scenario("--socket wins, and other kinds of host are refused", async (d) => {
    await d.follow("--socket", `${d.folder}/none`, "web").ends(1, /reach .*none: No such file/);
    await d.follow().ends(2, /at least one container/);
    d.env.DOCKER_HOST = "ssh://127.0.0.1:1";
    await d.follow("web").ends(2, /not 'ssh:\/\/127.0.0.1:1'/);
  });

  // The program that says which address is chosen connects to nothing.
  async function resolves(d, expected, variables) {
    const p = await d.shell(`env -u DOCKER_HOST HOME=/h ${variables} ${ENDPOINT}`).ends(0);
    assert.equal(p.out, `${expected}\n`, variables);
  }

  scenario("DOCKER_HOST is read as the docker command reads it", async (d) => {
    for (const [expected, ...hosts] of [
      ["/var/run/docker.sock", "", " ", "unix://"],
      ["/a/b", "/a/b", "unix:///a/b", " /a/b ", "/a/b\r"],
      ["./a", "./a"],
      ["../a", "../a"],
      ["http://localhost:2375", "tcp://", "tcp://localhost", "tcp://:2375", "localhost"],
      ["http://proxy:80/docker", "tcp://proxy:80/docker/"],
      ["http://[::1]:2375", "tcp://[::1]"],
      ["refused", "ssh://a", "http://a", "fd://", "tcp://a:b", "tcp://a:99999", "tcp://a b"],
    ])
      for (const host of hosts)
        await resolves(d, expected, `DOCKER_HOST='${host}' DOCKER_TLS_VERIFY=`);
    await resolves(d, "/var/run/docker.sock", "");
    await resolves(d, "/a", "DOCKER_HOST=/a DOCKER_TLS_VERIFY=1");
    await resolves(d, "https://a:1", "DOCKER_HOST=a:1 DOCKER_TLS=1");
    await resolves(d, "https://a:1 /h/.docker/ca.pem", "DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=0");
    await resolves(
      d,
      "https://a:1 /c/ca.pem",
      "DOCKER_HOST=a:1 DOCKER_TLS_VERIFY=1 DOCKER_CONFIG=/c",
    );
    await resolves(
      d,
      "https://a:1 /p/ca.pem",
      "DOCKER_HOST=a:1 DOCKER_CERT_PATH=/p DOCKER_CONFIG=/c",
    );
  });

  scenario("TLS with no DOCKER_HOST chooses port 2376, as the docker command does", async (d) => {
    await resolves(d, "https://localhost:2376 /h/.docker/ca.pem", "DOCKER_TLS_VERIFY=1");
    await resolves(d, "https://localhost:2376", "DOCKER_TLS=1");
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
    assert.equal(await asks(d, "-t", "-n", "5"), "5 null");
    assert.equal(await asks(d, "--tail", "2", "--since", "0001-01-01T00:00:00Z"), "2 null");
    for (const all of ["all", "-1"])
      assert.equal(await asks(d, "--tail", all, "--since="), "null null");
    for (const time of [
      ...["2026-01-02T05:00:00Z", "2026-01-02T06:00:00+01:00", "2026-01-02T04:00-01:00"],
      ...["2026-01-02T05Z", "2026-01-02T00:00:00.0", "2026-01-02T00:00", "2026-01-02T00"],
      ...["2026-01-02", "2026-01-02-05:00", "1767330000"],
    ])
      assert.equal(await asks(d, "--since", time), "null 1767330000.000000000", time);
    assert.equal(
      await asks(d, "--since=2026-01-02T03:04:05.000000006Z"),
      "null 1767323045.000000006",
    );
    assert.equal(await asks(d, "--since", "1767330000.25"), "null 1767330000.250000000");
    for (const duration of ["1h30m", "1.5h", "90m", "5400s", "5400000ms"]) {
      const before = Math.floor(Date.now() / 1000);
      const now = Number((await asks(d, "--since", duration)).split(" ")[1]) + 5400;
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
    assert.equal((await d.follow("/web").ends(0)).out, "/web | one\n");
    await d.follow("", "/", "..").ends(1, /^(.*not a container's name\n){3}$/);
  });

  scenario("make installs it once it is built", async (d) => {
    d.run(d.create("web"), ["one"]);
    const script = `make -s install PREFIX=$tmp/to >/dev/null && $tmp/to/bin/unmux-follow web &&
      cmp $tmp/to/share/man/man1/unmux-follow.1 programs/follow/unmux-follow.1 &&
      make -s uninstall PREFIX=$tmp/to >/dev/null && find $tmp/to -type f`;
    assert.equal((await d.shell(script).ends(0)).out, "web | one\n");
  });
});

suite("lines", () => {
  scenario("they are labelled, keep their stream, and end in a newline", async (d) => {
    const names = [
      "logs-interleaved",
      "exec-seq20000",
      "logs-long-nl-json-file",
      "logs-tty-lookalike",
    ];
    for (const name of [...names, "logs-no-newline-local"]) d.replay(name);
    const f = d.follow(...names, "logs-no-newline-local");
    await f.ends(0, [1, 2, 3].map((n) => `logs-interleaved | err ${n}\n`).join(""));
    for (const name of names) assert.equal(f.logOf(name), stdoutOf(name));
    assert.equal(f.logOf("logs-no-newline-local"), "one\ntwo\n");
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

  scenario(
    "a line as long as the buffer is one line, and a longer one comes in parts",
    async (d) => {
      for (const tty of [false, true])
        for (const [size, parts] of [
          [262143, 1],
          [262144, 1],
          [300000, 2],
        ]) {
          const time = d.tick();
          const texts = `${"x".repeat(size)}${tty ? "\r" : ""}\n`.match(/[^]{1,16384}/g);
          const name = `${tty}${size}`;
          d.run(d.create(name, { tty }), [...texts.map((text) => ({ text, time })), "end"]);
          const { lines } = await d.follow(name).ends(0);
          assert.equal(lines.length, parts + 1, name);
          assert.equal(lines.join(""), `${"x".repeat(size)}end`);
        }
    },
  );

  scenario("an unfinished line is shown after a silence", async (d) => {
    const time = d.tick();
    const print = (out, err) =>
      d.print(web, [
        { text: out, time },
        { text: err, time, stream: 2 },
      ]);
    const web = d.start(d.create("web"));
    const f = d.follow("-t", "web");
    const label = `web | ${stamp(time)}`;
    print("Name: ", "50%");
    await until(() => f.err);
    d.stop(print("me\n", "\n"));
    await f.ends(0, `${label} 50%\n`);
    assert.equal(f.out, `${label} Name: \n${label} me\n`);
  });

  scenario("podman: a stopped container's log is whole", async (d) => {
    d.podman = true;
    d.run(d.create("web"), count(1, 2000));
    await (await d.follow("web").ends(0)).shows(count(1, 2000));
  });

  scenario("podman: so is that of one that floods and exits", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["0"]);
    const f = d.follow("web");
    await f.shows(["0"]);
    d.stop(d.print(web, count(1, 5000)));
    await (await f.ends(0)).shows(count(0, 5000));
  });

  scenario("podman: a paused container is followed until it exits", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["one"]);
    web.state.Paused = true;
    const f = d.follow("web");
    await f.shows(["one"]);
    web.state.Paused = false;
    d.stop(d.print(web, ["two"]));
    await (await f.ends(0)).shows(["one", "two"]);
  });

  scenario("a job that removes itself ends well, unless podman cut its log", async (d) => {
    for (const podman of [false, true]) {
      d.podman = podman;
      const job = d.start(d.create("job"), ["0"]);
      const f = d.follow("job");
      await f.shows(["0"]);
      d.remove(d.print(job, count(1, 5000)));
      if (podman) await f.ends(1, /removed before its log was read/);
      else await (await f.ends(0)).shows(count(0, 5000));
    }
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
    assert.equal(f.out.replace(ours, ""), `${count(1, 10000).join("\n")}\n`);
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
    assert.equal(f.logOf("exec-seq20000"), stdoutOf("exec-seq20000"));
  });

  for (const lines of [3, 20000])
    scenario(
      `it ends with its reader, while a container is quiet after ${lines} lines`,
      async (d) => {
        d.flood("web", lines);
        const script = `{ $FOLLOW web; echo $? >&2; } | { sleep 0.2 && head -n ${lines} >/dev/null; }`;
        await d.shell(script).ends(0, "141\n");
      },
    );
});

suite("reports", () => {
  const cutShort = (response, body) => response.write(body, () => response.destroy());
  const inTwoParts = (response, body) =>
    response.write(body.subarray(0, -9), () =>
      setTimeout(() => response.end(body.subarray(-9)), 99),
    );

  for (const [fault, capture, send, tty] of [
    ["No such container", "missing"],
    ["daemon error: Error grabbing logs", "logs-error-local", inTwoParts],
    ["lost the daemon", "follow-daemon-killed", cutShort],
    ["configured logging driver", "error-driver-none", (r, body) => r.writeHead(501).end(body)],
    ["input truncated in a header at offset 148", "follow-cut-header"],
    ["unknown stream in a header at offset 0", "logs-tty-colour", undefined, false],
  ])
    scenario(`"${fault}" is reported by name, while others carry on`, async (d) => {
      if (capture !== "missing") d.replay(capture, send, tty);
      d.replay("exec-seq20000");
      const f = d.follow(capture, "exec-seq20000");
      await f.ends(1, new RegExp(`^unmux-follow: ${capture}: ${fault}`, "m"));
      assert.equal(f.err.match(/^unmux-follow/gm).length, 1);
      assert.equal(f.logOf("exec-seq20000"), stdoutOf("exec-seq20000"));
      await d.follow("--reattach", capture).ends(1, new RegExp(fault)); // waiting cannot help
    });

  scenario("an HTTP error keeps its status, and 4 KiB of its message", async (d) => {
    for (const size of [2048, 99999]) {
      scripted(d, `w${size}`, (response) => refuse(response, 500, "w".repeat(size)));
      const message = "w".repeat(Math.min(size, 4096));
      await d.follow(`w${size}`).ends(1, `unmux-follow: w${size}: ${message} (HTTP 500)\n`);
    }
  });

  scenario("every line of a report is labelled", async (d) => {
    scripted(d, "a", (response) => response.end(frame(3, "one\ntwo\n")));
    scripted(d, "b", (response) => response.writeHead(502).end("Bad\nGateway %s\n"));
    d.run(d.create("c\nd"), ["one"]);
    await d
      .follow("a")
      .ends(1, "unmux-follow: a: daemon error: one\nunmux-follow: a: daemon error: two\n");
    await d.follow("b").ends(1, "unmux-follow: b: Bad\nunmux-follow: b: Gateway %s (HTTP 502)\n");
    await d.follow("e\nf").ends(1, "unmux-follow: e?f: No such container (HTTP 404)\n");
    assert.equal((await d.follow("c\nd").ends(0)).out, "c?d | one\n");
  });

  scenario("an inspection of 15 MB is refused at a stated limit, in little memory", async (d) => {
    d.intercept = (url, response) =>
      url.pathname.endsWith("/json") && response.end(`[${"{},".repeat(5e6)}{}]`);
    const f = await d.shell("/usr/bin/time -f %M $FOLLOW web").ends(1, /over the limit of 2 MiB/);
    assert.ok(Number(f.err.match(/(\d+)\n$/)[1]) < 28000, f.err);
  });

  scenario("a daemon that never answers is reported, but a quiet log is not", async (d) => {
    const deaf = count(1, 40);
    const quiet = ["quiet", "shy"].map((name) => d.start(d.create(name)));
    const serveLater = async (url, response) => {
      await until(() => !quiet[1].state.Running);
      d.serveLog(quiet[1], url, response);
    };
    quiet[1].serve = (response, url) => serveLater(url, response); // not even its head comes
    d.intercept = (url) => /\/\d+\/json/.test(url.pathname);
    const f = d.follow("quiet", "shy", ...deaf);
    await until(() => f.err.split("\n").length > deaf.length);
    await sleep(1000);
    for (const c of quiet) d.stop(d.print(c, ["at last"]));
    await f.ends(1, /^(unmux-follow: \d+: the daemon at .* did not answer in 10 s\n){40}$/);
    await f.shows(["at last", "at last"]);
  });
});
