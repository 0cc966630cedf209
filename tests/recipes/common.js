// What the examples' tests share. They run the examples as built with sanitizers.
"use strict";
const fs = require("node:fs");
const { cutInHead, frame } = require("../live/mock.js");
const { until } = require("../live/scenario.js");

const EXAMPLES = "build/tests/examples";
const LAST = frame(1, "last");

// Each log holds the unfinished line "last", and comes with what should be said of its end.
const BAD_LOGS = [
  [Buffer.concat([LAST, Buffer.from([1, 0])]), "inside a frame"],
  [Buffer.concat([LAST, frame(3, "oops")]), "daemon reported"],
  [Buffer.concat([LAST, frame(9, "x"), LAST]), "bad frame header, at byte 12"],
];

// Makes containers whose requests fail, and returns each name with what should be said of it.
function badRequests(d) {
  d.answer("headless", LAST, cutInHead);
  d.intercept = (url, response) =>
    url.pathname.includes("moved") && response.writeHead(301, { Location: "/elsewhere" }).end();
  return [
    ["absent", /HTTP 404: {"message":"No such container"}/],
    ["moved", /HTTP 301: a redirect to http:\/\/docker\/elsewhere/],
    ["headless", /inside the response's headers/],
  ];
}

// Writes a log to $tmp/NAME, and returns its bytes, and the text that it holds as `out` and `err`.
async function generate(d, name, options) {
  const path = `${d.folder}/${name}`;
  const expect = `--expect-stdout ${path}.1 --expect-stderr ${path}.2`;
  await d.output(`build/unmux-gen ${options} ${expect} >${path}`);
  const [out, err] = [1, 2].map((stream) => fs.readFileSync(`${path}.${stream}`, "latin1"));
  return { bytes: fs.readFileSync(path), out, err };
}

// The command that the manual gives for an example, on the scenario's daemon.
function manualCommand(example) {
  const manual = fs.readFileSync("docs/examples.md", "utf8");
  const [, words] = manual.match(new RegExp(`^build/examples/${example} (.*)`, "m"));
  return `${EXAMPLES}/${example} ${words.replace("/var/run/docker.sock", () => "$socket")}`;
}

// Returns the running gateway, with its `url`.
async function startGateway(d, command) {
  const gateway = d.shell(`exec ${command}`);
  await until(() => gateway.lines.length > 0);
  return Object.assign(gateway, { url: gateway.lines[0] });
}

module.exports = {
  BAD_LOGS,
  EXAMPLES,
  LAST,
  badRequests,
  generate,
  manualCommand,
  startGateway,
};
