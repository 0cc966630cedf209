// The follower against a real dockerd or podman.
"use strict";
const assert = require("node:assert/strict");
const { scenario } = require("./real.js");
const { count, sleep, suite } = require("./scenario.js");

suite("either daemon", () => {
  scenario("a log is whole if its container floods and exits, and later too", async (d) => {
    await d.start("flood", "echo 0; until [ -e /go ]; do sleep 0.02; done; seq 50000");
    const f = d.follow("flood");
    await f.shows(["0"]);
    f.child.stdout.pause();
    await d.shell("docker exec flood sh -c ': >/go'; docker wait flood && sleep 1").ends(0, /^/);
    f.child.stdout.resume();
    await f.endsWith(count(0, 50000));
    await d.follow("flood").endsWith(count(0, 50000));
  });

  scenario("a TTY's line that is written in two parts has no timestamp inside", async (d) => {
    await d.run("parts", 'printf "copying... "; sleep 0.1; echo ok', "-t");
    await d.follow("--reattach", "parts").shows(["copying... ok"]);
  });

  // Each run numbers its lines from a new hundred thousand: a burst, and then a steady stream. Each
  // seq fits in one write, since `docker logs` would join a line that is cut short to the next.
  scenario("each line comes once through 50 restarts, behind a reader that pauses", async (d) => {
    const script = `echo >>/runs; n=$(($(sed -n '$=' /runs) * 100000))
      seq $n $((n += 499)); seq $((n + 1)) $((n += 500))
      while :; do echo $((n += 1)); sleep 0.002; done`;
    const id = await d.start("restarted", script);
    const f = d.follow("--reattach", id.slice(0, 8));
    f.child.stdout.on("data", () => {
      f.child.stdout.pause();
      setTimeout(() => f.child.stdout.resume(), 300);
    });
    for (let i = 0; i < 50; i++) await d.docker("restart", "-t", "0", id);
    await d.docker("stop", "-t", "0", id);
    const lines = (await d.logs(id)).out.split("\n").slice(0, -1);
    assert.ok(lines.length > 25000, `only ${lines.length} lines were logged`);
    await f.shows(lines);
    await sleep(2000); // for the follower to learn that it has read the last run
    await d.docker("rm", id);
    await f.endsWith(lines);
  });
});
