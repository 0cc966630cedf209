// The examples against a real dockerd.
"use strict";
const assert = require("node:assert/strict");
const { scenario } = require("../live/real.js");
const { until } = require("../live/scenario.js");
const { EXAMPLES, manualCommand, startGateway } = require("./common.js");

const EXEC = `${EXAMPLES}/exec $socket web`;

scenario("the manual's gateway follows a running container", async (d) => {
  await d.start("web", "busybox ln -sf busybox /bin/cat; echo ready; sleep 600");
  const gateway = await startGateway(d, manualCommand("gateway").replace("8080", "0"));
  const client = d.spawn("curl", "-sN", "--noproxy", "*", `${gateway.url}/logs/web`);
  await until(() => client.out.includes("ready"));
  await d.output(`${EXEC} sh -c 'echo later >/proc/1/fd/2'`);
  await until(() => client.out.includes("later"));
  assert.equal(
    client.out,
    'event: start\ndata: "0"\n\nevent: stdout\ndata: "ready\\n"\n\nevent: stderr\ndata: "later\\n"\n\n',
  );
});

scenario("the gateway finds a live log complete when its container stops", async (d) => {
  await d.start("job", "echo ready; sleep 600");
  const gateway = await startGateway(d, `${EXAMPLES}/gateway 0 $socket job`);
  const client = d.spawn("curl", "-sN", "--noproxy", "*", `${gateway.url}/logs/job`);
  await until(() => client.out.includes("ready"));
  await d.docker("kill", "job");
  assert.match((await client.ends(0)).out, /event: end\n/);
});

scenario("exec passes 8 MB of random bytes through cat", async (d) => {
  await d.output("head -c 8M /dev/urandom >$tmp/in");
  await d.output(`${EXEC} cat <$tmp/in >$tmp/out && cmp $tmp/in $tmp/out`);
  assert.equal(await d.output(`echo hello | ${manualCommand("exec")}`), "HELLO\n");
});

scenario("exec returns the command's status", async (d) => {
  await d.shell(`${EXEC} sh -c 'cat; echo failed >&2; exit 42' </dev/null`).ends(42, "failed\n");
  await d.shell(`${EXEC} no-such-command </dev/null`).ends(126);
});

scenario("exec ends with its command, though stdin is unread or silent", async (d) => {
  assert.equal(await d.output(`${EXEC} head -c 2 </dev/zero`), "\0\0");
  await d.output(`mkfifo $tmp/silent && ${EXEC} true <>$tmp/silent`);
});

scenario("the redirect that the name /web gets is named", async (d) => {
  const p = d.shell(`${EXAMPLES}/libcurl $socket http://docker/containers//web/logs`);
  await p.ends(1, /a redirect to http:\/\/docker\/containers\/web\/logs/);
});
