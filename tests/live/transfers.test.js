// What depends most on libcurl: pausing, cutting and repeating transfers, crowds of them, and TLS.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { cutInHead, cutShort, refuse, scenario } = require("./mock.js");
const { capture, count, suite, textOf, until } = require("./scenario.js");

const LOOPBACK = { host: "127.0.0.1", port: 0 };

// In the folder $tmp/NAME, one certificate is the authority, the daemon's and the client's.
async function makeCertificate(d, name) {
  await d.output(`mkdir "$tmp/${name}" && cd "$tmp/${name}" &&
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} \
      -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null &&
    cp cert.pem ca.pem`);
  return `${d.folder}/${name}`;
}

async function useTls(d) {
  const folder = await makeCertificate(d, "right");
  const [ca, cert, key] = ["ca", "cert", "key"].map((f) => fs.readFileSync(`${folder}/${f}.pem`));
  const { port } = await d.listen(LOOPBACK, { ca, cert, key, requestCert: true });
  d.env.DOCKER_HOST = `tcp://127.0.0.1:${port}`;
  d.env.DOCKER_CERT_PATH = folder;
  d.env.DOCKER_TLS_VERIFY = "1";
  d.run(d.create("web"), ["one"]);
}

suite("transfers", () => {
  scenario("a slow reader loses nothing, even of a log that is cut", async (d) => {
    d.replay("exec-seq20000");
    d.replay("follow-daemon-killed", cutShort);
    const f = d.shell("$FOLLOW exec-seq20000 follow-daemon-killed | { sleep 0.5 && cat; }");
    await f.ends(0, /follow-daemon-killed: lost the daemon/);
    const beforeTheCut = f.textAfter("follow-daemon-killed | ").replaceAll("\n", "");
    assert.equal(beforeTheCut, capture("follow-daemon-killed.stdout"));
    assert.equal(f.textAfter("exec-seq20000 | "), capture("exec-seq20000.stdout"));
  });

  for (const transport of ["a socket", "TLS"])
    scenario(`40 MB behind a waiting reader come in flat memory, over ${transport}`, async (d) => {
      if (transport === "TLS") await useTls(d);
      const flood = d.flood("flood", 10000, 4000);
      const f = d.shell(`/usr/bin/time -f %M $FOLLOW flood |
        { sleep 1 && awk '{ wrong += $3 != NR } END { print NR, wrong }'; }`);
      await until(() => flood.readers.size > 0);
      d.stop(flood);
      await f.ends(0, /^\d+\n$/);
      assert.equal(f.out, "10000 0\n");
      assert.ok(Number(f.err) < 28000, `${f.err} KiB`);
    });

  scenario("a cut inside the HTTP headers is a fault, or with --reattach a retry", async (d) => {
    const web = d.run(d.create("web"), count(1, 100));
    d.intercept = (url, response) => url.pathname.endsWith("/logs") && cutInHead(response);
    await d.follow("web").ends(1, /web: (lost|cannot reach) the daemon/);
    const f = d.follow("--reattach", web.Id);
    await until(() => f.err);
    d.intercept = null;
    await f.shows(count(1, 100));
  });

  scenario("an outage is reported once, and no line is lost or repeated", async (d) => {
    const web = d.start(d.create("web"), ["one"]);
    const f = await d.reattach([web.Id], ["one"]);
    let refusals = 3;
    d.intercept = (url, response) => refusals-- > 0 && refuse(response, 503, "Starting");
    d.cutLogs(web);
    d.print(web, ["two"]);
    await f.shows(["one", "two"]);
    d.stop(web);
    await d.lull();
    d.remove(web);
    await f.ends(0, /^.*: lost the daemon .*; trying again\n$/);
  });

  scenario("answers that are cut at any byte add up to the log", async (d) => {
    const names = count(1, 40);
    const lines = [...count(1, 20), "x".repeat(20000), ...count(21, 40)];
    let seed = 1;
    // So short a backlog that the crowd finds the socket full.
    d.env.DOCKER_HOST = await d.listen({ path: `${d.folder}/narrow`, backlog: 8 });
    for (const name of names) {
      let cuts = 4;
      const c = d.run(d.create(name, { tty: name % 4 === 0 }), lines);
      c.serve = (response, url) => {
        const tail = c.log.slice(-url.searchParams.get("tail"));
        const body = d.encode(c, url, tail);
        seed = (seed * 48271) % 0x7fffffff;
        if (tail.length === 1 || cuts-- <= 0) response.end(body);
        else cutShort(response, body.subarray(0, 1 + (seed % body.length)));
      };
    }
    const f = d.follow("--reattach", ...names);
    await until(() => f.lines.length >= names.length * lines.length);
    for (const name of names) assert.equal(f.textAfter(`${name} | `), textOf(lines));
    assert.doesNotMatch(f.err, /(?<!trying again)\n/);
  });

  scenario("with a limit of a few open files, it says so", async (d) => {
    d.run(d.create("web"), ["one"]);
    for (const limit of count(5, 12))
      await d.shell(`prlimit --nofile=${limit} $FOLLOW web`).ends(1, /open files is too low/);
  });

  scenario("TCP is plain only if no variable asks for TLS", async (d) => {
    await useTls(d);
    const { DOCKER_HOST: secure, DOCKER_CERT_PATH: folder } = d.env;
    const plain = `tcp://127.0.0.1:${(await d.listen(LOOPBACK)).port}`;
    const run = (variables) =>
      d.shell(`env -u DOCKER_TLS_VERIFY -u DOCKER_CERT_PATH DOCKER_CONFIG=${folder} ${variables} \
        $FOLLOW web`);
    await run(`DOCKER_HOST=${plain} http_proxy=${secure}`).shows(["one"]);
    for (const variable of ["DOCKER_TLS=1", "DOCKER_TLS_VERIFY=1", `DOCKER_CERT_PATH=${folder}`]) {
      await run(`DOCKER_HOST=${secure} ${variable}`).shows(["one"]);
      await run(`DOCKER_HOST=${plain} ${variable}`).ends(1, /cannot reach the daemon at https:/);
    }
  });

  scenario("TLS trusts only ca.pem, and a wrong or missing one ends even --reattach", async (d) => {
    await useTls(d);
    await makeCertificate(d, "wrong");
    await d.output("cd $tmp && mkdir system && cp right/ca.pem system && openssl rehash system");
    d.env.CA_FOLDER = `${d.folder}/system`;
    d.env.LD_PRELOAD = `${process.cwd()}/build/tests/ca_folder.so`;
    await d.follow("web").endsWith(["one"]);
    await d.output("cp $tmp/wrong/ca.pem $tmp/right");
    await d.follow("web").ends(1, /certificate/);
    await d.follow("--reattach", "web").ends(1, /certificate/);
    await d.shell("DOCKER_TLS_VERIFY= DOCKER_TLS=1 $FOLLOW web").endsWith(["one"]);
    await d.output("rm $tmp/right/ca.pem");
    await d.follow("--reattach", "web").ends(1, /right\/ca\.pem/);
  });
});

// Node.js accepts one connection in each pass of its loop, and other scenarios make those passes
// slow. Beside them, the mock could leave this crowd unanswered until the follower gave up.
suite("a crowd", () => {
  scenario("it raises its limit on open files, or names it", async (d) => {
    const names = count(1, 300);
    const crowd = names.map((name) => d.start(d.create(name), ["here"]));
    const raised = d.shell(`exec prlimit --nofile=256:1024 $FOLLOW ${names.join(" ")}`);
    await raised.shows(names.map(() => "here"));
    const limited = d.shell(`exec prlimit --nofile=32:32 $FOLLOW ${names.slice(0, 40).join(" ")}`);
    await until(() => `${limited.out}${limited.err}`.split("\n").length > 40);
    crowd.forEach((c) => d.stop(c));
    await raised.ends(0);
    await limited.ends(1, /^(.*the limit of 32 open files is too low.*\n)+$/);
  });
});
