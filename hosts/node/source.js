// One readable stream: its place in the queue, and the reading that its jobs share.
"use strict";
const { AsyncResource } = require("node:async_hooks");
const { Readable } = require("node:stream");
const queue = require("./queue.js");

/** @import { Job } from "./job.js" */
/**
 * Node has no public way to ask for these.
 * @typedef {object} Internals
 * @property {boolean} [_dumped] the HTTP request of this response was aborted
 * @property {object} [_readableState]
 * @property {boolean} _readableState.readableListening `readable` is what stops the flow
 * @property {boolean} _readableState.ended the last byte has arrived
 */
/** @typedef {Readable & Internals} Stream */

const MARKER = Buffer.alloc(1);

/** @type {(job: Job) => boolean} */
const isBusy = (job) => job.busy;
/** @type {(job: Job) => boolean} */
const isReady = (job) => job.busy && !job.blocked;

/**
 * The marker is not data, so the caller's listeners must not get it.
 * @param {Stream} stream
 * @returns {void}
 */
function removeMarker(stream) {
  if (stream.listenerCount("data") === 0) return void stream.read(MARKER.length);
  const { emit } = stream;
  stream.emit = (event, /** @type {unknown[]} */ ...args) =>
    event !== "data" && emit.call(stream, event, ...args);
  stream.read(MARKER.length);
  stream.emit = emit;
}

class Source {
  /** @type {Job[]} */
  jobs = [];
  /** The stream's buffer starts with MARKER. */
  marked = false;
  finished = false;
  /** Streams share turns, so a write would otherwise see another caller's AsyncLocalStorage. */
  context = new AsyncResource("unmux");

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
    this.node = queue.join(this);
    this.paused = stream.readableFlowing === false && !stream._readableState?.readableListening;

    // With a listener for `readable`, a stream counts as paused already and pause() emits nothing.
    const { pause, resume } = stream;
    stream.pause = () => {
      this.paused = true;
      return pause.call(stream);
    };
    stream.resume = () => {
      this.paused = false;
      this.wake();
      return resume.call(stream);
    };
    stream.on("readable", () => {
      this.holdEnd();
      this.wake();
    });
    // Ahead of the caller's listeners, which may end the outputs.
    stream.prependListener("error", (error) => this.finish(error));
    for (const event of ["end", "close"]) stream.prependListener(event, () => this.finish());
  }

  /** @returns {void} */
  wake() {
    queue.wake(this.node, this);
  }

  /**
   * @param {queue.Budget} budget
   * @returns {boolean} whether it has more to do
   */
  visit(budget) {
    const more = this.context.runInAsyncScope(this.serve, this, budget);
    this.holdEnd();
    return more;
  }

  /**
   * A stream emits `end` once its buffer is empty. A byte put there holds that back until all that
   * was read has been written.
   * @returns {void}
   */
  holdEnd() {
    const { stream } = this;
    // Node's own streams emit `readable` when their end arrives. readable-stream 1 does not.
    if (stream instanceof Readable && stream._readableState?.ended === false) return;
    if (this.marked || !this.jobs.some(isBusy)) return;
    this.marked = true;
    stream.unshift(MARKER);
  }

  /**
   * @param {queue.Budget} budget
   * @returns {boolean} whether it has more to do
   */
  serve(budget) {
    const { stream, jobs } = this;
    for (;;) {
      if (stream.destroyed || stream._dumped || stream.errored) {
        this.finish(stream.errored ?? undefined);
        return false;
      }
      if (this.paused) return false;
      const job = jobs.find(isReady);
      if (job) {
        if (!job.step(budget)) return true;
      } else if (jobs.some(isBusy) || !this.read()) {
        return false;
      } else if (!jobs.some(isBusy) && --budget.frames <= 0) {
        return true; // reads that are empty or discarded take time too
      }
    }
  }

  /** @returns {boolean} whether there was anything for the jobs, none of which may be busy */
  read() {
    if (this.marked) removeMarker(this.stream);
    this.marked = false;
    const chunk = this.stream.read();
    if (chunk !== null) for (const job of this.jobs) job.feed(chunk);
    return chunk !== null;
  }

  /**
   * A stream that fails will not wait for what had arrived to be written, so that is done at once.
   * @param {Error} [cause]
   * @returns {void}
   */
  finish(cause) {
    const { stream, jobs } = this;
    if (this.finished) return;
    this.finished = true;
    const byCaller =
      Boolean(stream._dumped) || (cause ? cause.name === "AbortError" : stream.destroyed);
    const abandoned = byCaller && (jobs.some(isBusy) || stream.readableLength > 0);
    if (byCaller && this.paused) return;

    const all = { bytes: Infinity, frames: Infinity };
    do {
      for (const job of jobs) while (job.busy) job.step(all);
    } while (stream.readableLength > 0 && this.read());
    for (const job of jobs) job.finish(byCaller ? undefined : cause, abandoned);
  }
}

exports.Source = Source;
