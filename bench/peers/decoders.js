// The decoders that run in Node.js, behind one signature. Each is loaded only when it is used.
"use strict";

/** @typedef {import("node:stream").Writable} Writable */
/** @typedef {(stream: import("node:stream").Readable, out: Writable, err: Writable) => void} Decoder */

/** @type {(name: string) => any} */
const load = require; // by a name that the type checker does not follow

/** @type {(writes: string) => Decoder} */
function unmux(writes) {
  const { demuxStream } = load("unmux");
  return (stream, out, err) => demuxStream(stream, out, err, { writes });
}

/** @type {Record<string, () => Decoder>} */
module.exports = {
  "docker-modem-1.0.9": () => load("docker-modem-1").prototype.demuxStream,
  "docker-modem-5.0.7": () => load("docker-modem-5").prototype.demuxStream,
  // It has one output, which gets both streams.
  "docker-stream-cleanser-1.0.1": () => {
    const Cleanser = load("docker-stream-cleanser");
    return (stream, out) => stream.pipe(new Cleanser()).pipe(out);
  },
  batched: () => require("./batched.js"),
  unmux: () => unmux("frames"),
  "unmux-lines": () => unmux("lines"),
  "unmux-joined": () => unmux("joined"),
};
