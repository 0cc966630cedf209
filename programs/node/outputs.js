// What calls that share an output need to know about it.
"use strict";
const { errorMonitor } = require("node:events");
const { fstatSync } = require("node:fs");

/** @import { Writable } from "node:stream" */
/** @import { Output } from "./index.d.ts" */
/** @typedef {Output & Partial<Omit<Writable, "write">> & { fd?: unknown }} Sink */

/** @type {WeakMap<Sink, Wait>} */
const waits = new WeakMap();
/** @type {WeakSet<Sink>} Those that have emitted `error` while full, and have not drained since. */
const failed = new WeakSet();

/** All who wait for one full output. They share its listeners. */
class Wait {
  /** @type {Set<() => void>} */
  waiters = new Set();

  /** @param {Sink} output */
  constructor(output) {
    const release = () => this.release();
    this.output = output;
    /** @type {[string | symbol, () => void][]} A monitor leaves an unhandled error unhandled. */
    this.listeners = [
      ["drain", release],
      ["finish", release],
      ["close", release],
      [errorMonitor, () => this.fail()],
    ];
    for (const [event, listener] of this.listeners) output.on?.(event, listener);
    waits.set(output, this);
  }

  /** @returns {void} */
  fail() {
    failed.add(this.output);
    this.output.once?.("drain", () => failed.delete(this.output));
    this.release();
  }

  /** @returns {void} */
  release() {
    for (const [event, listener] of this.listeners) this.output.off?.(event, listener);
    waits.delete(this.output);
    for (const waiter of this.waiters) waiter();
  }
}

/**
 * Calls back once a full output drains, fails or goes away.
 * @param {Sink} output
 * @param {() => void} waiter
 * @returns {boolean} false if it has failed already, and so may never drain or close
 */
exports.waitFor = (output, waiter) => {
  if (output.errored || failed.has(output)) return false;
  (waits.get(output) ?? new Wait(output)).waiters.add(waiter);
  return true;
};

/**
 * @param {Sink} output
 * @param {() => void} waiter which may not be waiting
 * @returns {void}
 */
exports.stopWaiting = (output, waiter) => {
  const wait = waits.get(output);
  if (wait?.waiters.delete(waiter) && wait.waiters.size === 0) wait.release();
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
