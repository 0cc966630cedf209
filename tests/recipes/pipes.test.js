// examples/epoll.c and examples/libuv.c, which read pipes and files.
"use strict";
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { frame, scenario } = require("../live/mock.js");
const { capture, count, suite, until } = require("../live/scenario.js");
const { BAD_LOGS, EXAMPLES, generate, manualCommand } = require("./common.js");

const CAPTURE = "corpus/captures/d20-exec-interleaved.bin";

for (const [example, command, label] of [
  ["epoll", `${EXAMPLES}/epoll /dev/stdin`, "1 1 "],
  ["libuv", `${EXAMPLES}/libuv`, ""],
])
  suite(example, () => {
    scenario("it decodes a pipe or a file", async (d) => {
      const { out } = await generate(d, "log", "logs --size 2M");
      for (const script of [`cat $tmp/log | ${command}`, `${command} <$tmp/log`])
        assert.ok(
          (await d.shell(`${script} 2>/dev/null`).ends(0)).textAfter(label) === out,
          script,
        );
    });

    scenario("a log that ends badly is named, and loses nothing", async (d) => {
      for (const [log, cause] of BAD_LOGS) {
        fs.writeFileSync(`${d.folder}/log`, log);
        const p = await d.shell(`cat $tmp/log | ${command}`).ends(1, new RegExp(cause));
        assert.equal(p.textAfter(label).trim(), "last");
      }
    });

    scenario("what it cannot read or write is named", async (d) => {
      await d.shell(`${EXAMPLES}/${example} $tmp`).ends(1, /Is a directory/);
      await d.shell(`${EXAMPLES}/${example} $tmp/absent`).ends(1, /absent: No such file/);
      await d.shell(`${command} <${CAPTURE} >/dev/full`).ends(1, /stdout: No space left/);
      if (example === "libuv") await d.shell(`${command} <${CAPTURE} 2>/dev/full`).ends(1);
    });

    scenario("it goes on from where the caller left a file", async (d) => {
      fs.writeFileSync(`${d.folder}/log`, Buffer.concat([frame(1, "one\n"), frame(1, "two\n")]));
      const script = `{ dd bs=12 count=1 status=none of=/dev/null; ${command}; } <$tmp/log`;
      assert.equal(await d.output(script), `${label}two\n`);
    });

    scenario("it leaves the flags of shared descriptors alone", async (d) => {
      const flags = "grep -h flags /proc/self/fdinfo/0 /proc/self/fdinfo/1";
      const p = d.shell(`cat ${CAPTURE} | { ${flags}; ${command} 2>&1; ${flags}; } | cat`);
      const { lines } = await p.ends(0);
      assert.deepEqual(lines.slice(-2), lines.slice(0, 2));
    });

    scenario("the manual's command works", async (d) => {
      const p = await d.shell(manualCommand(example)).ends(0, /^/);
      assert.equal(p.textAfter(label && "2 1 "), capture("exec-interleaved.stdout"));
      assert.equal(label ? p.textAfter("2 2 ") : p.err, capture("exec-interleaved.stderr"));
    });
  });

// The first log is a file, which is always ready, so only a full output can put the program to sleep.
scenario("epoll sleeps while its output is full, and then ships every byte", async (d) => {
  const logs = [];
  for (const i of count(1, 20)) {
    logs.push(await generate(d, i, `${["tiny", "logs", "bulk"][i % 3]} --size 500K --seed ${i}`));
    await d.output(`mkfifo $tmp/pipe${i}`);
    if (i > 1) d.shell(`cat $tmp/${i} >$tmp/pipe${i}`);
  }
  const pipes = count(2, 20).map((i) => `${d.folder}/pipe${i}`);
  const p = d.spawn(`${EXAMPLES}/epoll`, `${d.folder}/1`, ...pipes);
  p.child.stdout.once("data", () => p.child.stdout.pause());
  await until(() => p.out && p.usage.isAsleep);
  p.child.stdout.resume();
  await p.ends(0);
  for (const [i, { out, err }] of logs.entries())
    assert.ok(
      p.textAfter(`${i + 1} 1 `) === out && p.textAfter(`${i + 1} 2 `) === err,
      `log ${i + 1}`,
    );
});

scenario("the C in the page on event loops is quoted from the examples", async (d) => {
  const squeeze = (text) => text.replace(/\s+/g, " ");
  const sources = squeeze(await d.output("cat examples/*.c examples/*/*.c"));
  const quotations = fs.readFileSync("docs/event-loop.md", "utf8").match(/(?<=```c\n)[^`]*/g);
  for (const quotation of quotations) assert.ok(sources.includes(squeeze(quotation)), quotation);
});
