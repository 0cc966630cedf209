"use strict";
const { Readable } = require("node:stream");
const { Job } = require("./job.js");
const { throwLater } = require("./queue.js");
const { Source } = require("./source.js");
const { delayExit } = require("./exits.js");

/** @import { Options } from "./index.d.ts" */
/** @import { Sink } from "./outputs.js" */

const WRITES = ["frames", "lines", "joined"];

/** @type {WeakMap<Readable, Source>} */
const sources = new WeakMap();

/**
 * @param {Readable} stream
 * @param {(Sink | null | undefined)[]} outputs
 * @param {Options} options
 * @param {(error: unknown) => void} onThrow
 */
function attach(stream, outputs, options, onThrow) {
  let source = sources.get(stream);
  if (!source) {
    source = new Source(stream);
    sources.set(stream, source);
    delayExit(source);
  }
  source.jobs.push(new Job(source, outputs, options, onThrow));
  source.suspendTimeout();
  source.wake(); // `readable` may have come and gone
}

/**
 * @param {Uint8Array} buffer
 * @param {(Sink | null | undefined)[]} outputs
 * @param {Options} options
 * @returns {Promise<void>}
 */
function attachBuffer(buffer, outputs, options) {
  const stream = Readable.from([buffer]);
  /** @type {unknown[]} */
  const thrown = [];
  // All of it is in memory already, and a caller who awaits may not read the outputs until then.
  const backPressure = options.backPressure ?? false;
  attach(stream, outputs, { ...options, backPressure }, (error) => (thrown[0] ??= error));
  return new Promise((resolve, reject) => {
    stream.on("end", () => (thrown.length > 0 ? reject(thrown[0]) : resolve()));
  });
}

/**
 * index.d.ts has the contract.
 * @param {Readable | Uint8Array} input
 * @param {Sink | null} [stdout]
 * @param {Sink | null} [stderr]
 * @param {Options} [options]
 * @returns {Promise<void> | void}
 */
exports.demuxStream = (input, stdout, stderr, options = {}) => {
  if (!WRITES.includes(options.writes ?? "frames")) {
    throw new TypeError(`writes must be one of ${WRITES.join(", ")}, not ${options.writes}`);
  }
  if (ArrayBuffer.isView(input)) return attachBuffer(input, [stdout, stderr], options);
  if (typeof input?.read !== "function") {
    throw new TypeError(
      `demuxStream takes a stream or a Buffer, not this ${typeof input}. Without follow, ` +
        "dockerode parses a log that is valid JSON: unmux's README shows how to get its bytes",
    );
  }
  attach(input, [stdout, stderr], options, throwLater);
};
