// --reattach, through the whole program. The fuzz target `follow` tries the decisions in any order.
"use strict";
const assert = require("node:assert/strict");
const { DAMAGED, SECOND, refuse, scenario, stamp } = require("./mock.js");
const { count, sleep, suite, until } = require("./scenario.js");

const HOUR = 3600n * SECOND;
const BACKLOG = count(1, 1000).map((line) => line.padEnd(1000));
const GAP = /^unmux-follow: \w+: lines may be missing here: the log was rotated or damaged\n$/m;
const REMOVED = /^unmux-follow: \w+: No such container .*removed before its log was read\n$/;
const MISSED = /^unmux-follow: \w+: lines may be missing: another container ran under this name/;

// Once the lines are shown, removes the container. The follower must end, with the report or none.
async function finish(d, f, c, lines, report = "") {
  await f.shows(lines);
  await d.lull();
  d.remove(c);
  await f.endsWith(lines, report ? 1 : 0, report);
}

// Adds a record to the live answers alone.
function inject(d, c, record) {
  for (const { response, url } of c.readers) response.write(d.encode(c, url, [record]));
}

function breakEvents(d) {
  for (const { response } of d.subscribers) response.destroy();
  d.subscribers.clear();
}

// Returns a follower whose reader has paused inside the container's log.
async function stall(d, c) {
  const f = d.follow("--reattach", d.start(c, BACKLOG).name);
  f.child.stdout.pause();
  await until(() => c.readers.size > 0);
  await d.lull();
  return f;
}

suite("starts", () => {
  scenario("a stopped container is not polled while events flow", async (d) => {
    const web = d.run(d.create("web"), ["one"]);
    const f = await d.reattach(["web"], ["one"]);
    const before = d.requests.length;
    d.run(d.create("other"), ["no"]);
    await sleep(2500);
    assert.equal(d.requests.length, before);
    d.run(web, ["two"]);
    await f.shows(["one", "two"]);
  });

  scenario("one is noticed while the events are broken off, or as they come back", async (d) => {
    const web = d.create("web");
    const f = await d.reattach(["--tail", "0", "web"]);
    breakEvents(d);
    d.run(web, ["one"]);
    await f.shows(["one"]);
    await until(() => d.subscribers.size === 1);
    await d.lull();
    d.meanwhile.push(async () => {
      d.run(web, ["two"]);
      await until(() => d.subscribers.size === 1);
      await sleep(300);
    });
    breakEvents(d);
    await f.shows(["one", "two"]);
  });

  scenario("one is noticed though it overtakes the first answer about an ID", async (d) => {
    const job = d.create("job");
    d.meanwhile.push(async () => {
      await until(() => d.subscribers.size === 1);
      d.run(job, ["one"]);
      await sleep(300);
    });
    await d.follow("--reattach", job.Id.slice(0, -1)).shows(["one"]);
  });

  for (const podman of [false, true])
    scenario(`a job that is gone before its log opens is reported, podman ${podman}`, async (d) => {
      d.podman = podman;
      d.clock -= 300n * SECOND; // podman applies the events' `since` to live ones too
      const job = d.create("job");
      const f = await d.reattach([job.Id]);
      d.remove(d.run(job, ["one"])); // no poll can see this
      await f.ends(1, REMOVED);
    });

  scenario("so is a last run that came and went behind a paused reader", async (d) => {
    const web = d.create("web");
    const f = await stall(d, web);
    d.remove(d.run(d.stop(web), ["lost"]));
    f.child.stdout.resume();
    await f.ends(1, REMOVED);
  });

  scenario("so is a container that is removed during an outage", async (d) => {
    const web = d.start(d.create("web"), ["one"]);
    const f = await d.reattach([web.Id], ["one"]);
    d.cutLogs(web);
    d.remove(web);
    await f.ends(1, /removed before its log was read/);
  });

  scenario("a 500 for a log is tried again, but not for ever", async (d) => {
    let refusals = 3;
    d.run(d.create("web"), ["one"]);
    d.intercept = (url, response) =>
      url.pathname.endsWith("/logs") && refusals-- > 0 && refuse(response, 500, "unreadable");
    await d.follow("--reattach", "web").shows(["one"]);
    refusals = Infinity;
    await d.follow("--reattach", "web").ends(1, /web: unreadable \(HTTP 500\)\n$/);
  });
});

suite("names", () => {
  for (const refusesEvents of [false, true])
    scenario(`one is followed through recreation, events refused ${refusesEvents}`, async (d) => {
      d.refusesEvents = refusesEvents;
      const first = d.run(d.create("web"), count(1, 3));
      const f = await d.reattach(["--tail", "1", "web"], ["3"]);
      const second = d.create("temporary", { tty: true });
      d.remove(first);
      d.rename(second, "web");
      d.run(second, count(4, 6));
      await f.shows(count(3, 6));
      d.rename(second, "old");
      await finish(d, f, d.run(d.create("web"), count(7, 9)), count(3, 9));
    });

  scenario("one is awaited while another is followed, and never taken for an ID", async (d) => {
    const db = d.run(d.create("db"), ["one"]);
    d.run(d.create("other", { Id: "db01" }), ["no"]);
    const f = await d.reattach(["db", d.create("anchor").name], ["one"]);
    d.remove(db);
    await sleep(5500);
    d.create("another", { Id: "db02" });
    d.remove(d.create("db"));
    await d.lull();
    d.run(d.create("db"), ["two"]);
    await f.shows(["one", "two"]);
  });

  scenario("a renamed container is followed until another has its name", async (d) => {
    const web = d.run(d.create("web"), ["one"]);
    const f = await d.reattach(["web"], ["one"]);
    d.rename(web, "old");
    await d.lull();
    d.run(web, ["two"]);
    await f.shows(["one", "two"]);
    d.run(d.create("web"), ["three"]);
    await f.shows(["one", "two", "three"]);
  });

  scenario("a successor that was gone before its log could be opened is reported", async (d) => {
    const first = d.run(d.create("job"), ["one"]);
    const f = await d.reattach(["job"], ["one"]);
    d.remove(first);
    d.remove(d.run(d.create("job"), ["two"]));
    await f.ends(1, MISSED);
  });

  scenario("so is one that came and went behind a paused reader, before a third", async (d) => {
    const first = d.create("web");
    const f = await stall(d, first);
    d.remove(first);
    d.remove(d.run(d.create("web"), ["lost"]));
    const third = d.run(d.create("web"), ["third"]);
    f.child.stdout.resume();
    await finish(d, f, third, [...BACKLOG, "third"], MISSED);
  });

  scenario("a successor whose start overtakes a 404 is not reported", async (d) => {
    const first = d.run(d.create("job"), ["one"]);
    const f = await d.reattach(["job"], ["one"]);
    let second;
    d.meanwhile.push(null, async () => {
      second = d.run(d.create("job"), ["two"]);
      await sleep(300);
    });
    d.remove(first);
    await until(() => second);
    await finish(d, f, second, ["one", "two"]);
  });
});

// A stopped container has this log, of which the follower must show these lines. A second run must
// then add its own lines and no report.
async function resumes(d, { log, flags = [], shown, tty = false, next = ["next"] }) {
  const web = d.run(d.create("web", { tty }), log);
  const f = await d.reattach([...flags, web.Id], shown);
  await finish(d, f, d.run(web, next), [...shown, ...next]);
}

suite("resuming", () => {
  for (const shown of [[], ["last"]])
    scenario(`after --tail ${shown.length}, it reads in proportion to what is new`, async (d) => {
      const log = [...count(1, 20000), "last"];
      await resumes(d, { log, flags: ["--tail", shown.length], shown, next: count(1, 300) });
      assert.ok(d.recordsRead < 6 * 300, `it read ${d.recordsRead} records`);
    });

  scenario("after a --since that gave no line, it shows only later ones", async (d) => {
    const log = [{ text: "old\n", time: d.tick() }];
    await resumes(d, { log, flags: ["--since", stamp(d.tick())], shown: [] });
  });

  scenario("a tail that starts inside a TTY's long line is no gap", async (d) => {
    const time = d.tick();
    const log = ["x".repeat(16384), "xxx\r\n"].map((text) => ({ text, time }));
    await resumes(d, { log, flags: ["--tail", "1"], shown: ["xxx"], tty: true });
  });

  scenario("nor is one whose first record is stamped before the one ahead of it", async (d) => {
    const time = (d.clock += HOUR);
    const log = ["old", { text: "outside\n", time }, { text: "inside\n", time: time - 500n }];
    await resumes(d, { log, flags: ["--tail", "1"], shown: ["inside"] });
  });

  for (const [error, tty, hidesErrors] of [
    ["a frame", false, false],
    ["a TTY's text", true, false],
    ["left out", false, true],
  ]) {
    scenario(`it stops short of an old damaged record, whose error is ${error}`, async (d) => {
      d.hidesErrors = hidesErrors;
      const shown = ["1", "2"];
      const log = [DAMAGED, ...shown];
      await resumes(d, { log, flags: ["--tail", "2"], shown, tty, next: count(3, 40) });
    });

    scenario(`it reports a damaged record and goes on, whose error is ${error}`, async (d) => {
      d.hidesErrors = hidesErrors;
      const web = d.run(d.create("web", { tty }), ["1", "2", DAMAGED]);
      for (const first of [3, 5, 7]) d.run(web, count(first, first + 1));
      await finish(d, d.follow("--reattach", web.Id), web, count(1, 8), GAP);
    });
  }

  scenario("identical lines are all shown, though a damaged record lies just before", async (d) => {
    const web = d.start(d.create("web"), [DAMAGED, "1", "2"]);
    const f = await d.reattach(["--tail", "0", web.Id]);
    d.print(web, Array(9).fill({ text: "same\n", time: d.tick() }));
    await finish(d, f, d.stop(web), Array(9).fill("same"));
  });

  for (const time of [1700000000n * SECOND, 2n ** 63n - 1n])
    scenario(`a position at ${stamp(time)} that is rotated away is reported`, async (d) => {
      const web = d.run(d.create("web"), [{ text: "1\n", time }]);
      const f = await d.reattach([web.Id], ["1"]);
      web.log = [];
      await finish(d, f, d.run(web, count(2, 99)), count(1, 99), GAP);
    });

  scenario("a last line that opens a new file is no gap", async (d) => {
    const web = d.start(d.create("web"), count(1, 9));
    const f = await d.reattach([web.Id], count(1, 9));
    web.log = web.log.slice(-1);
    await finish(d, f, d.stop(web), count(1, 9));
  });

  scenario("nor is a TTY's run that began in mid-line repeated from a new file", async (d) => {
    const web = d.start(d.run(d.create("web", { tty: true }), [{ text: "bye" }]));
    const time = d.tick();
    const twins = Array(2).fill({ text: "hello\n", time });
    const lines = ["bye", "hello", "hello"];
    const f = await d.reattach([d.print(web, twins).Id], lines);
    web.log = web.log.slice(-2);
    await finish(d, f, d.stop(web), lines);
  });

  scenario("a record that dockerd repeats as it rotates is shown once", async (d) => {
    const web = d.start(d.create("web"), count(1, 9));
    const f = await d.reattach([web.Id], count(1, 9));
    inject(d, web, web.log.at(-1));
    await finish(d, f, d.stop(d.print(web, ["10"])), count(1, 10));
  });

  scenario("a clock that is set back hides nothing, and costs little", async (d) => {
    const web = d.run(d.create("web"), count(1, 5000));
    const f = await d.reattach([web.Id], count(1, 5000));
    d.recordsRead = 0;
    d.clock -= HOUR;
    for (const line of count(5001, 5010)) {
      if (line === "5006") web.log = web.log.slice(-3);
      d.run(web, [line]);
      await f.shows(count(1, Number(line)));
    }
    await finish(d, f, web, count(1, 5010));
    assert.ok(d.recordsRead < 5000, `it read ${d.recordsRead} records`);
  });

  scenario("a TTY's restarts in mid-line start new lines, even before the follower", async (d) => {
    const web = d.create("web", { tty: true });
    const run = () => d.run(web, ["hello", { text: "bye" }]);
    run();
    run();
    const f = await d.reattach([web.Id], ["hello", "bye", "hello", "bye"]);
    await finish(d, f, run(), Array(3).fill(["hello", "bye"]).flat());
  });

  scenario("so they do after many lines that hold a later time", async (d) => {
    const lines = count(1, 20).map((n) => `lease ${n} ends ${stamp(d.clock + 9n * SECOND)} sharp`);
    const web = d.run(d.create("web", { tty: true }), [...lines, { text: "bye" }]);
    d.run(web, ["hello"]);
    d.clock += 2n * SECOND;
    await d.follow("web").endsWith([...lines, "bye", "hello"]);
  });

  scenario("so they do after the clock is set back", async (d) => {
    const web = d.run(d.create("web", { tty: true }), [{ text: "bye" }]);
    d.clock -= 3600n * SECOND;
    d.run(web, ["hello", "again"]);
    await d.follow("web").endsWith(["bye", "hello", "again"]);
  });

  scenario("a timestamp in a TTY's line is reported if its record has gone", async (d) => {
    const web = d.run(d.run(d.create("web", { tty: true }), [{ text: "bye" }]), ["hello"]);
    d.intercept = (url) => void (url.searchParams.has("until") && web.log.shift());
    await d.follow("web").ends(1, /a line may be altered/);
  });

  scenario("a time on every line of a TTY costs few requests, and hides no restart", async (d) => {
    const lines = count(1, 5000).map((n) => `${n} ${stamp(d.clock + BigInt(n))} sharp`);
    const web = d.run(d.create("web", { tty: true }), [...lines, { text: "bye" }]);
    d.clock -= HOUR;
    d.start(web, ["hello"]);
    d.clock += 2n * HOUR; // so that no later line shows that it was set back
    d.stop(d.print(web, lines));
    await d.follow("web").endsWith([...lines, "bye", "hello", ...lines]);
    assert.ok(d.requests.length < 20, `it made ${d.requests.length} requests`);
  });

  for (const rm of [false, true])
    scenario(`a time on every line of a live TTY costs no request, --rm ${rm}`, async (d) => {
      const lines = count(1, 30).map((n) => `${n} ${stamp(d.clock + BigInt(n))} sharp`);
      const web = d.start(d.create("web", { tty: true, rm }), lines.slice(0, 1));
      const f = await d.reattach(["web"], lines.slice(0, 1));
      const before = d.requests.length;
      for (let shown = 1; shown < lines.length; shown++) {
        d.print(web, [lines[shown]]);
        await f.shows(lines.slice(0, shown + 1));
      }
      assert.equal(d.requests.length, before);
    });

  scenario("alternating lines that share one time come once", async (d) => {
    const time = d.tick();
    const lines = Array(100).fill(["ping", "pong"]).flat();
    const records = lines.map((line) => ({ text: `${line}\n`, time }));
    const web = d.run(d.create("web"), records);
    const f = await d.reattach([web.Id], lines);
    await finish(d, f, d.run(web, ["next"]), [...lines, "next"]);
  });

  scenario("a time that a TTY prints during an outage stays in its line", async (d) => {
    const web = d.start(d.create("web", { tty: true }), ["one"]);
    const f = await d.reattach([web.Id], ["one"]);
    const line = `lease expires ${stamp(d.clock + SECOND)} for a user`;
    d.cutLogs(web);
    d.print(web, [line]);
    d.clock += 2n * SECOND;
    await f.shows(["one", line]);
  });

  scenario("a daemon that ignores timestamps=1 is named, and no line comes twice", async (d) => {
    d.ignoresTimestamps = true;
    const web = d.start(d.create("web"), count(1, 3));
    const f = await d.reattach(["web"], count(1, 3));
    d.stop(web);
    await f.endsWith(count(1, 3), 1, /cannot resume/);
  });
});

suite("podman", () => {
  scenario("what is logged between a tail and the live part is shown", async (d) => {
    let last = 100;
    d.podman = true;
    d.clock += HOUR;
    d.afterTail = (c) => last < 110 && d.print(c, [`${++last}`]);
    const web = d.run(d.create("web"), count(1, last));
    const f = await d.reattach([web.Id], count(1, last));
    for (let run = 0; run < 3; run++) {
      d.start(web, [`${++last}`]);
      await until(() => web.readers.size > 0);
      d.print(web, [`${++last}`]);
      await until(() => f.lines.includes(`${last}`));
      d.stop(web);
      await d.lull();
    }
    await finish(d, f, web, count(1, last));
  });

  scenario("so is what a read with follow=0 skips after its tail", async (d) => {
    d.podman = true;
    const web = d.run(d.create("web"), count(1, 100));
    const f = await d.reattach([web.Id], count(1, 100));
    web.serve = (response, url) => {
      const { follow, tail } = Object.fromEntries(url.searchParams);
      if (follow === "1" || tail === "1") return d.serveLog(web, url, response);
      const records = web.log.slice(-tail);
      web.serve = null;
      d.print(web, ["102", "103"]);
      response.end(d.encode(web, url, [...records, web.log.at(-1)]));
    };
    await finish(d, f, d.start(web, ["101"]), count(1, 103));
  });

  scenario("so is what it skips after the first tail", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), count(1, 9));
    web.serve = (response, url) => {
      if (url.searchParams.get("tail") !== "3") return d.serveLog(web, url, response);
      web.serve = null;
      d.print(web, count(10, 14));
      response.end(d.encode(web, url, [...web.log.slice(9, 12), web.log.at(-1)]));
    };
    await finish(d, d.follow("--reattach", "--tail", "3", web.Id), web, count(10, 14));
  });

  scenario("so is a record that the live log catches half-written", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["one"]);
    const f = await d.reattach([web.Id], ["one"]);
    const time = d.tick();
    web.log.push({ time, text: "two\n" }, { time: d.tick(), text: "three\n" });
    inject(d, web, { time, text: "tw\n" });
    web.readers.clear();
    await finish(d, f, web, ["one", "two", "three"]);
  });

  scenario("a 500 for a half-written record is no fault", async (d) => {
    let refusals = 1;
    d.podman = true;
    d.run(d.create("web"), ["one"]);
    d.intercept = (url, response) =>
      url.searchParams.has("tail") && refusals-- > 0 && refuse(response, 500, "not a valid line");
    await d.follow("web").endsWith(["one"]);
  });

  scenario("a line of a run that overtakes the reading of the last is not split", async (d) => {
    d.podman = true;
    const web = d.run(d.create("web"), ["one"]);
    d.meanwhile.push(() => d.start(web, [{ text: "tw" }]));
    d.meanwhile.push(() => d.print(web, ["o"]));
    await d.follow("--reattach", "web").shows(["one", "two"]);
  });

  scenario("the last line of a container that was already stopping comes", async (d) => {
    d.podman = true;
    d.clock += HOUR;
    const web = d.start(d.create("web"), ["one"]);
    web.state.Running = false;
    const f = await d.reattach(["web"], ["one"]);
    d.stop(d.print(web, ["last"]));
    await f.shows(["one", "last"]);
  });

  scenario("a TTY's line in two parts has no timestamp, with or without /libpod/", async (d) => {
    d.podman = true;
    d.run(d.create("web", { tty: true }), [{ text: "copying... " }, "ok"]);
    await d.follow("--reattach", "web").shows(["copying... ok"]);
    d.intercept = (url, response) => url.pathname.includes("libpod") && refuse(response, 403, "No");
    await d.follow("--reattach", "web").shows(["copying... ok"]);
  });
});
