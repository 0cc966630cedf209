// What is known of an output: whether it is closed, and whether to wait for it when it is full.
//
// Waiting keeps memory flat, but hangs a caller who reads the output only after the stream's end.
// So the wait is only for an output that may be being read. One that has no reader is never waited
// for. One that takes nothing is given more and more, up to a limit, until it shows that it is slow.
"use strict";
const { fstatSync } = require("node:fs");
const timers = require("node:timers");

/** @import { Duplex } from "node:stream" */
/** @import { Output } from "./index.d.ts" */
/** @import { Job } from "./job.js" */
/**
 * @typedef {object} Internals
 * @property {unknown} [fd]
 * @property {unknown} [_transform]
 * @property {{ pipes?: Sink | Sink[] }} [_readableState]
 */
/** @typedef {Output & Partial<Omit<Duplex, "write">> & Internals} Sink */

/** What a full output is given after one second in which it took nothing. It doubles each second. */
const FIRST_ALLOWANCE = 256 * 1024;
const MOST_EXCESS = 32 * 1024 * 1024;
/** Roughly the memory that a write takes besides its bytes, while an output holds it. */
const WRITE_OVERHEAD = 128;
const STALL_SECONDS = 30;

/**
 * @param {Sink} output
 * @returns {boolean} whether it has ended, failed or been destroyed
 */
function isClosed(output) {
  return Boolean(output.writable === false || output.destroyed || output.writableEnded);
}

/**
 * @param {Sink} output
 * @returns {boolean} whether it is a transform that nobody reads, or is piped to one
 */
function isUnread(output) {
  if (!output._transform) return false;
  const destinations = [output._readableState?.pipes ?? []].flat();
  if (destinations.length > 0) return destinations.some(isUnread);
  if (output.readableFlowing || output.readableDidRead) return false;
  return !output.listenerCount?.("data") && !output.listenerCount?.("readable");
}

/**
 * @param {Sink | null | undefined} a
 * @param {Sink | null | undefined} b
 * @returns {boolean} whether they are one, as process.stdout and process.stderr are on a terminal
 */
function areSame(a, b) {
  if (a?.fd !== 1 || b?.fd !== 2) return a === b;
  const out = fstatSync(1);
  const err = fstatSync(2);
  return out.dev === err.dev && out.ino === err.ino;
}

/** @type {WeakMap<Sink, FullOutput>} */
const fullOutputs = new WeakMap();

/** An output, from the write that filled it until it drains or closes. All its writers share this. */
class FullOutput {
  /** @type {Set<Job>} */
  waiters = new Set();
  /** The memory that later writes have added, less what it has taken since. */
  excess = 0;
  /** How much of that needs no waiting. */
  allowance = 0;
  /** It went on after a pause, so it has a reader, and gets no allowance until it drains. */
  slow = false;
  /** The seconds that have begun since it last took anything. */
  idleSeconds = 1;
  /** @type {NodeJS.Timeout | undefined} Runs while there are waiters. */
  timer;

  /** @param {Sink} output */
  constructor(output) {
    this.output = output;
    this.length = Number(output.writableLength);
    output.on?.("drain", this.onDrain);
    output.on?.("close", this.onDrain);
    fullOutputs.set(output, this);
  }

  /** @returns {boolean} */
  get overLimit() {
    this.noteProgress();
    return this.excess >= MOST_EXCESS && !isUnread(this.output);
  }

  /** @param {Buffer} bytes */
  write(bytes) {
    this.noteProgress();
    this.excess += bytes.length + WRITE_OVERHEAD;
    this.output.write(Buffer.from(bytes)); // a view would keep its whole read alive while it waits
    this.length = Number(this.output.writableLength);
  }

  /**
   * @param {Job} job
   * @returns {boolean} whether it should wait for this output
   */
  blocks({ backPressure, source }) {
    if (isClosed(this.output) || (source.lagging && !this.overLimit)) return false;
    return backPressure ?? (this.excess >= this.allowance && !isUnread(this.output));
  }

  /** @param {Job} waiter */
  add(waiter) {
    this.waiters.add(waiter);
    this.timer ??= timers.setInterval(() => this.eachSecond(), 1000);
  }

  /** @param {Job} waiter */
  remove(waiter) {
    this.waiters.delete(waiter);
    if (this.waiters.size > 0) return;
    timers.clearInterval(this.timer);
    this.timer = undefined;
  }

  noteProgress() {
    const length = Number(this.output.writableLength);
    if (length < this.length) {
      this.excess *= length / this.length;
      this.slow ||= this.allowance > 0;
      this.allowance = 0;
      this.idleSeconds = 0;
    }
    this.length = length;
  }

  /** No event says that a full output has taken a write, been ended or lost its reader. */
  eachSecond() {
    this.noteProgress();
    if (this.idleSeconds > 0 && !this.slow) {
      this.allowance = Math.min(2 * this.allowance || FIRST_ALLOWANCE, MOST_EXCESS);
    }
    for (const waiter of [...this.waiters]) {
      if (!this.blocks(waiter)) waiter.onRoom(false);
      else if (this.idleSeconds >= STALL_SECONDS) waiter.onStall(STALL_SECONDS);
    }
    if (this.idleSeconds++ >= STALL_SECONDS) this.timer?.unref();
  }

  /** Every waiter gets a write. The smallest backlog gets more, so that a message overtakes floods. */
  onDrain = () => {
    this.output.removeListener?.("drain", this.onDrain);
    this.output.removeListener?.("close", this.onDrain);
    fullOutputs.delete(this.output);
    const smallestFirst = [...this.waiters].sort((a, b) => a.source.backlog - b.source.backlog);
    for (const waiter of smallestFirst) waiter.onRoom(waiter === smallestFirst[0]);
  };
}

/**
 * @param {Sink} output whose write() has returned false
 * @returns {FullOutput | undefined} unless no `drain` can be expected
 */
function filled(output) {
  if (!output.on || output.writableNeedDrain === false) return undefined;
  return fullOutputs.get(output) ?? new FullOutput(output);
}

module.exports = { FullOutput, areSame, filled, fullOutputs, isClosed };
