// --reattach, through the whole program. The fuzz target `follow` tries the decisions in any order.
"use strict";
const assert = require("node:assert/strict");
const { DAMAGED, SECOND, refuse, stamp } = require("./mock.js");
const { count, scenario, sleep, suite, until } = require("./scenario.js");

const GAP = /^unmux-follow: \w+: lines may be missing here: the log was rotated or damaged\n$/m;
const REMOVED =
  /^unmux-follow: \w+: No such container .*; it was removed before its log was read\n$/;
const MISSED = /^unmux-follow: \w+: lines may be missing: another container ran under this name/;

async function endsWell(d, f, c, lines) {
  await f.shows(lines);
  await d.lull();
  d.remove(c);
  await (await f.ends(0)).shows(lines);
}

function breakEvents(d) {
  for (const { response } of d.subscribers) response.destroy();
  d.subscribers.clear();
}

// Returns a follower whose reader has paused inside the container's log.
async function stall(d, c) {
  const f = d.follow("--reattach", c.name);
  f.child.stdout.pause();
  await until(() => c.readers.size > 0);
  await d.lull();
  return f;
}

suite("starts", () => {
  scenario("a stopped container is not polled while events flow", async (d) => {
    const web = d.run(d.create("web"), ["one"]);
    const f = await d.reattach("web");
    await f.shows(["one"]);
    await d.lull();
    const before = d.requests.length;
    d.run(d.create("other"), ["no"]);
    await sleep(2500);
    assert.equal(d.requests.length, before);
    d.run(web, ["two"]);
    await f.shows(["one", "two"]);
  });

  scenario("one is noticed while the events are broken off", async (d) => {
    const web = d.create("web");
    const f = await d.reattach("--tail", "0", "web");
    breakEvents(d);
    d.run(web, ["one"]);
    await f.shows(["one"]);
    await until(() => d.subscribers.size === 1);
  });

  scenario("one is noticed though the events come back before the inspection ends", async (d) => {
    const web = d.create("web");
    const f = await d.reattach("web");
    d.meanwhile.push(async () => {
      d.run(web, ["one"]);
      await until(() => d.subscribers.size === 1);
      await sleep(300);
    });
    breakEvents(d);
    await f.shows(["one"]);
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

  scenario("a job that was gone before its log could be opened is reported", async (d) => {
    const job = d.create("job");
    const f = await d.reattach(job.Id);
    d.remove(d.run(job, ["one"]));
    await f.ends(1, REMOVED);
  });

  scenario("so is a last run that came and went behind a paused reader", async (d) => {
    const web = d.start(d.create("web"), count(1, 100000));
    const f = await stall(d, web);
    d.remove(d.run(d.stop(web), ["lost"]));
    f.child.stdout.resume();
    await f.ends(1, REMOVED);
  });

  scenario("a container that is removed during an outage is reported", async (d) => {
    const web = d.start(d.create("web"), ["one"]);
    const f = await d.reattach(web.Id);
    await f.shows(["one"]);
    for (const { response } of web.readers) response.destroy();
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
    scenario(
      `one is followed through its recreation, events refused ${refusesEvents}`,
      async (d) => {
        d.refusesEvents = refusesEvents;
        const first = d.run(d.create("web"), count(1, 3));
        const f = await d.reattach("--tail", "1", "web");
        await f.shows(["3"]);
        const second = d.create("temporary", { tty: true });
        d.remove(first);
        d.rename(second, "web");
        d.run(second, count(4, 6));
        await f.shows(count(3, 6));
        d.rename(second, "old");
        await endsWell(d, f, d.run(d.create("web"), count(7, 9)), count(3, 9));
      },
    );

  scenario("one that is gone is awaited for as long as another is followed", async (d) => {
    const web = d.create("web");
    d.create("db");
    const f = await d.reattach("web", "db");
    d.remove(web);
    await sleep(5500);
    d.run(d.create("web"), ["back"]);
    await f.shows(["back"]);
  });

  scenario("one that is gone does not pass to an ID that starts with it", async (d) => {
    const db = d.run(d.create("db"), ["one"]);
    d.run(d.create("other", { Id: "db01" }), ["no"]);
    const f = await d.reattach("db", d.create("anchor").name);
    await f.shows(["one"]);
    d.remove(db);
    await d.lull();
    d.create("another", { Id: "db02" });
    d.remove(d.create("db"));
    await d.lull();
    d.run(d.create("db"), ["two"]);
    await f.shows(["one", "two"]);
  });

  scenario("a renamed container is followed until another has its name", async (d) => {
    const web = d.run(d.create("web"), ["one"]);
    const f = await d.reattach("web");
    d.rename(web, "old");
    await d.lull();
    d.run(web, ["two"]);
    await f.shows(["one", "two"]);
    d.run(d.create("web"), ["three"]);
    await f.shows(["one", "two", "three"]);
  });

  scenario("a successor that was gone before its log could be opened is reported", async (d) => {
    const first = d.run(d.create("job"), ["one"]);
    const f = await d.reattach("job");
    await f.shows(["one"]);
    d.remove(first);
    d.remove(d.run(d.create("job"), ["two"]));
    await f.ends(1, MISSED);
  });

  scenario("so is one that came and went behind a paused reader, before a third", async (d) => {
    const first = d.start(d.create("web"), count(1, 100000));
    const f = await stall(d, first);
    d.remove(first);
    d.remove(d.run(d.create("web"), ["lost"]));
    const third = d.run(d.create("web"), ["third"]);
    f.child.stdout.resume();
    await until(() => f.out.endsWith("third\n"));
    d.remove(third);
    await f.ends(1, MISSED);
  });

  scenario("a successor whose start overtakes a 404 is not reported", async (d) => {
    const first = d.run(d.create("job"), ["one"]);
    const f = await d.reattach("job");
    let second;
    await f.shows(["one"]);
    d.meanwhile.push(null, async () => {
      second = d.run(d.create("job"), ["two"]);
      await sleep(300);
    });
    d.remove(first);
    await until(() => second);
    await endsWell(d, f, second, ["one", "two"]);
  });
});

suite("resuming", () => {
  for (const [flag, value, shown] of [
    ["--tail", "1", ["last"]],
    ["--tail", "0", []],
  ])
    scenario(`after ${flag} ${value}, it reads in proportion to what is new`, async (d) => {
      const web = d.run(d.create("web"), [...count(1, 20000), "last"]);
      const f = await d.reattach(flag, value, "web");
      await until(() => d.requests.some((url) => url.pathname.endsWith("/logs")));
      d.run(web, count(1, 300));
      await f.shows([...shown, ...count(1, 300)]);
      assert.ok(d.recordsRead < 6 * 300, `it read ${d.recordsRead} records`);
    });

  scenario("after a --since that gave no line, it shows only later ones", async (d) => {
    const web = d.run(d.create("web"), count(1, 100));
    const f = await d.reattach("--since", stamp(d.tick()), web.Id);
    await endsWell(d, f, d.run(web, ["new"]), ["new"]);
  });

  scenario("a position that was rotated away is reported, and following goes on", async (d) => {
    const web = d.run(d.create("web"), count(1, 9));
    const f = await d.reattach(web.Id);
    await f.shows(count(1, 9));
    web.log = [];
    d.run(web, count(20, 99));
    await f.shows([...count(1, 9), ...count(20, 99)]);
    d.remove(web);
    await f.ends(1, GAP);
  });

  scenario("a last line that opens a new file is no gap", async (d) => {
    const web = d.start(d.create("web"), count(1, 9));
    const f = await d.reattach(web.Id);
    await f.shows(count(1, 9));
    web.log = web.log.slice(-1);
    await endsWell(d, f, d.stop(web), count(1, 9));
  });

  scenario("a record that dockerd repeats as it rotates is shown once", async (d) => {
    const web = d.start(d.create("web"), count(1, 9));
    const f = await d.reattach(web.Id);
    await f.shows(count(1, 9));
    for (const { response } of web.readers)
      response.write(d.encode(web, d.requests.at(-1), web.log.at(-1)));
    await endsWell(d, f, d.stop(d.print(web, ["10"])), count(1, 10));
  });

  scenario("a clock that is set back hides nothing, and costs little", async (d) => {
    const web = d.run(d.create("web"), count(1, 5000));
    const f = await d.reattach(web.Id);
    await f.shows(count(1, 5000));
    d.recordsRead = 0;
    d.clock -= 3600n * SECOND;
    for (const line of count(5001, 5010)) {
      if (line === "5006") web.log = web.log.slice(-3);
      d.run(web, [line]);
      await f.shows(count(1, Number(line)));
    }
    await endsWell(d, f, web, count(1, 5010));
    assert.ok(d.recordsRead < 5000, `it read ${d.recordsRead} records`);
  });

  scenario("the latest time that there is, and then a gap, overflow nothing", async (d) => {
    const web = d.run(d.create("web"), [{ text: "one\n", time: 2n ** 63n - 1n }]);
    const f = await d.reattach(web.Id);
    await f.shows(["one"]);
    web.log = [];
    d.run(web, ["two"]);
    await f.shows(["one", "two"]);
    d.remove(web);
    await f.ends(1, GAP);
  });

  for (const error of ["a frame", "a TTY's text", "left out"]) {
    const create = (d) => {
      d.hidesErrors = error === "left out";
      return d.create("web", { tty: error.includes("TTY") });
    };

    scenario(`it stops short of an old damaged record, whose error is ${error}`, async (d) => {
      const web = d.run(create(d), [DAMAGED, "1", "2"]);
      const f = await d.reattach("--tail", "2", web.Id);
      await f.shows(count(1, 2));
      await endsWell(d, f, d.run(web, count(3, 40)), count(1, 40));
    });

    scenario(`it reports a damaged record and goes on, whose error is ${error}`, async (d) => {
      const web = d.run(create(d), ["1", "2", DAMAGED]);
      for (const first of [3, 5, 7]) d.run(web, count(first, first + 1));
      const f = await d.reattach(web.Id);
      await f.shows(count(1, 8));
      d.remove(web);
      await f.ends(1, GAP);
    });
  }

  scenario("a tail that starts inside a TTY's long line is no gap", async (d) => {
    const time = d.tick();
    const long = ["x".repeat(16384), "xxx\r\n"].map((text) => ({ text, time }));
    const web = d.run(d.create("web", { tty: true }), long);
    const f = await d.reattach("--tail", "1", web.Id);
    await endsWell(d, f, d.run(web, ["next"]), ["xxx", "next"]);
  });

  scenario(
    "nor is a tail that starts at a record stamped before the one ahead of it",
    async (d) => {
      d.clock += 3600n * SECOND;
      const web = d.run(d.create("web"), ["old", "outside"]);
      d.print(web, [{ text: "inside\n", time: web.log[1].time - 500n }]);
      const f = await d.reattach("--tail", "1", web.Id);
      await endsWell(d, f, d.run(web, ["next"]), ["inside", "next"]);
    },
  );

  scenario("a TTY's restarts in mid-line start new lines, even before the follower", async (d) => {
    const web = d.create("web", { tty: true });
    const run = () => d.run(web, ["hello", { text: "bye" }]);
    run();
    run();
    const f = await d.reattach(web.Id);
    await endsWell(d, f, run(), Array(3).fill(["hello", "bye"]).flat());
  });

  scenario("so they do after many lines that hold a later time", async (d) => {
    const lines = count(1, 20).map((n) => `lease ${n} ends ${stamp(d.clock + 9n * SECOND)} sharp`);
    const web = d.run(d.create("web", { tty: true }), [...lines, { text: "bye" }]);
    d.run(web, ["hello"]);
    d.clock += 2n * SECOND;
    await (await d.follow("web").ends(0)).shows([...lines, "bye", "hello"]);
  });

  scenario("a time that a TTY prints during an outage stays in its line", async (d) => {
    const web = d.start(d.create("web", { tty: true }), ["one"]);
    const f = await d.reattach(web.Id);
    const line = `lease expires ${stamp(d.clock + SECOND)} for a user`;
    await f.shows(["one"]);
    for (const { response } of web.readers) response.destroy();
    d.print(web, [line]);
    d.clock += 2n * SECOND;
    await f.shows(["one", line]);
  });

  scenario(
    "a daemon that ignores timestamps=1 gets a message, and no line comes twice",
    async (d) => {
      d.ignoresTimestamps = true;
      const web = d.start(d.create("web"), count(1, 3));
      const f = await d.reattach("web");
      d.stop(web);
      await (await f.ends(1, /cannot resume/)).shows(count(1, 3));
    },
  );
});

suite("podman", () => {
  scenario("what is logged between a tail and the live part is shown", async (d) => {
    let last = 100;
    d.podman = true;
    d.clock += 3600n * SECOND;
    d.afterTail = (c) => last < 110 && d.print(c, [`${++last}`]);
    const web = d.run(d.create("web"), count(1, last));
    const f = await d.reattach(web.Id);
    for (let run = 0; run < 3; run++) {
      d.start(web, [`${++last}`]);
      await until(() => web.readers.size > 0);
      d.print(web, [`${++last}`]);
      await until(() => f.lines.includes(`${last}`));
      d.stop(web);
      await d.lull();
    }
    await endsWell(d, f, web, count(1, last));
  });

  scenario("so is what a read with follow=0 skips after its tail", async (d) => {
    d.podman = true;
    const web = d.run(d.create("web"), count(1, 100));
    const f = await d.reattach(web.Id);
    await f.shows(count(1, 100));
    web.serve = (response, url) => {
      const tail = url.searchParams.get("tail");
      if (url.searchParams.get("follow") === "1" || tail === "1")
        return d.serveLog(web, url, response);
      const records = web.log.slice(-tail);
      web.serve = null;
      d.print(web, ["102", "103"]);
      response.end(Buffer.concat([...records, web.log.at(-1)].map((r) => d.encode(web, url, r))));
    };
    await endsWell(d, f, d.start(web, ["101"]), count(1, 103));
  });

  scenario("so is what it skips after the first tail", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), count(1, 9));
    web.serve = (response, url) => {
      if (url.searchParams.get("tail") !== "3") return d.serveLog(web, url, response);
      web.serve = null;
      d.print(web, count(10, 14));
      const records = [...web.log.slice(9, 12), web.log.at(-1)];
      response.end(Buffer.concat(records.map((r) => d.encode(web, url, r))));
    };
    await endsWell(d, d.follow("--reattach", "--tail", "3", web.Id), web, count(10, 14));
  });

  scenario("so is a record that the live log catches half-written", async (d) => {
    d.podman = true;
    const web = d.start(d.create("web"), ["one"]);
    const f = await d.reattach(web.Id);
    await f.shows(["one"]);
    const [reader] = web.readers;
    web.readers.clear();
    const torn = { ...d.print(web, ["two", "three"]).log[1], text: "tw\n" };
    reader.response.write(d.encode(web, d.requests.at(-1), torn));
    await endsWell(d, f, web, ["one", "two", "three"]);
  });

  scenario("a 500 for a half-written record is no fault", async (d) => {
    let refusals = 1;
    d.podman = true;
    d.run(d.create("web"), ["one"]);
    d.intercept = (url, response) =>
      url.searchParams.has("tail") && refusals-- > 0 && refuse(response, 500, "not a valid line");
    await (await d.follow("web").ends(0)).shows(["one"]);
  });

  scenario("a line of a run that overtakes the reading of the last is not split", async (d) => {
    d.podman = true;
    const web = d.run(d.create("web"), ["one"]);
    d.meanwhile.push(
      () => d.start(web, [{ text: "tw" }]),
      () => d.print(web, ["o"]),
    );
    await d.follow("--reattach", "web").shows(["one", "two"]);
  });

  scenario("the last line of a container that was already stopping comes", async (d) => {
    d.podman = true;
    d.clock += 3600n * SECOND;
    const web = d.start(d.create("web"), ["one"]);
    web.state.Running = false;
    const f = await d.reattach("web");
    d.stop(d.print(web, ["last"]));
    await f.shows(["one", "last"]);
  });

  scenario("starts are seen though its clock is 5 minutes behind", async (d) => {
    d.podman = true;
    d.clock -= 300n * SECOND;
    const web = d.create("web");
    const f = await d.reattach(web.Id);
    d.remove(d.run(web, ["one"])); // no poll can see this
    await f.ends(1, REMOVED);
  });

  for (const refusesLibpod of [false, true])
    scenario(
      `a TTY's line in two parts has no timestamp, /libpod/ refused ${refusesLibpod}`,
      async (d) => {
        d.podman = true;
        d.intercept = (url, response) =>
          refusesLibpod && url.pathname.includes("libpod") && refuse(response, 403, "Forbidden");
        d.run(d.create("web", { tty: true }), [{ text: "copying... " }, "ok"]);
        await d.follow("--reattach", "web").shows(["copying... ok"]);
      },
    );
});
