// examples/libcurl.c and examples/exec.c, and the loop that the first shares with the gateway.
"use strict";
const assert = require("node:assert/strict");
const { cutShort, refuse, scenario } = require("../live/mock.js");
const { sleep, suite } = require("../live/scenario.js");
const { BAD_LOGS, EXAMPLES, LAST, badRequests, generate, manualCommand } = require("./common.js");

const urls = (...names) => names.map((name) => `http://docker/containers/${name}/logs`).join(" ");
const fetch = (...names) => `${EXAMPLES}/libcurl $socket ${urls(...names)}`;
const exec = (name) => `${EXAMPLES}/exec $socket ${name} true </dev/null`;

for (const [example, command, success, failure, cut] of [
  ["libcurl", fetch, 0, 1, "transfer closed"],
  ["exec", exec, 7, 125, "before the command had exited"],
])
  suite(example, () => {
    scenario("it prints what it is sent, which may be nothing", async (d) => {
      const { bytes, out, err } = await generate(d, "log", "logs --size 500K");
      d.answer("web", bytes);
      d.answer("mute", Buffer.alloc(0));
      assert.ok((await d.shell(command("web")).ends(success, err)).out === out);
      await d.shell(command("mute")).ends(success);
      await d.shell(`${command("web")} >/dev/full`).ends(failure, /stdout: No space left/);
      await d.shell(`${command("web")} 2>/dev/full`).ends(failure);
    });

    scenario("a log that ends badly is named, and loses nothing", async (d) => {
      for (const [log, cause, send] of [...BAD_LOGS, [LAST, cut, cutShort]]) {
        const web = d.answer("web", log, send);
        const { out } = await d.shell(command("web")).ends(failure, new RegExp(cause));
        assert.equal(out, example === "libcurl" ? "last\n" : "last");
        d.remove(web);
      }
    });

    scenario("a request that fails is named", async (d) => {
      for (const [name, cause] of badRequests(d)) await d.shell(command(name)).ends(failure, cause);
      d.env.socket = `${d.folder}/none`;
      await d.shell(command("web")).ends(failure, /connect/i);
    });
  });

suite("libcurl's logs", () => {
  scenario(
    "they are never joined, and outlive a bad one, even if an end comes alone",
    async (d) => {
      d.answer("late", LAST, (response) =>
        response.write(LAST, () => sleep(200).then(() => response.end())),
      );
      d.answer("bad", BAD_LOGS[2][0]);
      assert.equal(await d.output(fetch("late", "late")), "last\nlast");
      const { out } = await d
        .shell(fetch("bad", "late"))
        .ends(1, /\/bad\/logs: .*bad frame header/);
      assert.equal(out.trim(), "last\nlast");
    },
  );

  scenario("turns and polls alternate among 60 of them, and memory stays flat", async (d) => {
    async function peakKib(name, copies, size) {
      const { bytes, out, err } = await generate(d, name, `logs --size ${size}`);
      const logs = urls(...Array(copies).fill(d.answer(name, bytes).name));
      const timed = `/usr/bin/time -o $tmp/peak -f %M build/tests/counted-libcurl $socket ${logs}`;
      const printed = await d.output(`{ ${timed} || echo failed; } 2>&1 | wc -c`);
      assert.equal(Number(printed), copies * (out.length + err.length));
      return Number(await d.output("cat $tmp/peak"));
    }

    await peakKib("many", 60, "200K");
    const [small, large] = [await peakKib("small", 1, "500K"), await peakKib("large", 1, "20M")];
    assert.ok(large <= small + 4096, `from ${small} to ${large} KiB`);
  });

  scenario("the manual's command works on Docker 29.0, which refuses old versions", async (d) => {
    d.answer("web", LAST);
    d.intercept = (url, response) =>
      url.pathname.match(/^\/v1\.(\d+)/)?.[1] < 44 && refuse(response, 400, "too old");
    assert.equal(await d.output(manualCommand("libcurl")), "last");
  });
});
