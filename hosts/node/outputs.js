// What calls that share an output need to know about it.
"use strict";
const { fstatSync } = require("node:fs");

/** @import { Writable } from "node:stream" */
/** @import { Output } from "./index.d.ts" */
/** @typedef {Output & Partial<Omit<Writable, "write">> & { fd?: unknown }} Sink */

/** @type {WeakMap<Sink, (() => void)[]>} */
const waiting = new WeakMap();

/**
 * Calls back once a full output drains or goes away. All who wait for it share the listeners.
 * @param {Sink} output
 * @param {() => void} callback
 * @returns {void}
 */
exports.waitFor = (output, callback) => {
  const callbacks = waiting.get(output) ?? [];
  if (callbacks.push(callback) > 1) return;
  const events = ["drain", "finish", "close"];
  const release = () => {
    for (const event of events) output.off?.(event, release);
    waiting.delete(output);
    for (const waiter of callbacks) waiter();
  };
  for (const event of events) output.on?.(event, release);
  waiting.set(output, callbacks);
};

/**
 * Whether two outputs are one, as process.stdout and process.stderr are on a terminal.
 * @param {Sink | null | undefined} a
 * @param {Sink | null | undefined} b
 * @returns {boolean}
 */
exports.same = (a, b) => {
  if (a?.fd !== 1 || b?.fd !== 2) return a === b;
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.dev === err.dev && out.ino === err.ino;
};
