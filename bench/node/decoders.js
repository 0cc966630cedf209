// The peers, the hand-written rival and each of unmux's kinds of write, behind one signature.
"use strict";
const peers = require("../peers/decoders.js");

/** @typedef {ReturnType<peers[string]>} Decoder */

/** @type {(name: string) => any} */
const load = require; // by a name that the type checker does not follow

/** @type {(writes: string) => (turnNs?: number) => Decoder} */
const unmux = (writes) => (turnNs) => {
  const { demuxStream } = load("unmux");
  if (turnNs) load("unmux/queue.js").turnNs = turnNs;
  return (stream, out, err) => demuxStream(stream, out, err, { writes });
};

/** @type {Record<string, (turnNs?: number) => Decoder>} */
module.exports = {
  ...peers,
  batched: () => require("./batched.js"),
  unmux: unmux("frames"),
  "unmux-lines": unmux("lines"),
  "unmux-joined": unmux("joined"),
};
