// Usage: events.js FILE
// Reads server-sent events as a browser would, and writes the text of those named NAME to
// FILE.NAME. It works in Latin-1, which keeps every byte.
"use strict";
const fs = require("node:fs");

const file = process.argv[2];
const texts = {};
let event = {};

for (const line of fs.readFileSync(file, "latin1").split(/\r\n|\r|\n/)) {
  if (line !== "") {
    const [, field, value] = /^(event|data): (.*)$/s.exec(line);
    event[field] = value;
  } else if (event.data) {
    (texts[event.event] ??= []).push(JSON.parse(event.data));
    event = {};
  }
}
for (const [name, parts] of Object.entries(texts))
  fs.writeFileSync(`${file}.${name}`, parts.join(""), "latin1");
