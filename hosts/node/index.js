"use strict";
const { fstatSync } = require("node:fs");

/** @import { Fault, Options, Output } from "./index.d.ts" */
/** @typedef {Output & Partial<Omit<import("node:stream").Writable, "write">> & { fd?: unknown }} Sink */

/**
 * @type {{
 *   attach(job: Job, mode: number, merged: boolean): void,
 *   wake(job: Job): void,
 *   turn(): boolean,
 *   split(job: Job, chunk: Uint8Array): boolean,
 *   verdict(job: Job): { offset: number, reason?: string },
 * }}
 */
const kernel = require(`${__dirname}/unmux.node`);
const [FRAMED, RAW, AUTO] = [0, 1, 2];
const [STDERR, DAEMON_ERROR] = [2, 3];
const LONGEST_MESSAGE = 65536;

let scheduled = false;

/** @returns {void} */
function schedule() {
  if (!scheduled) setImmediate(turn);
  scheduled = true;
}

/** @returns {void} */
function turn() {
  let more = true; // if an output throws, the other streams still get their turns
  scheduled = false;
  try {
    more = kernel.turn();
  } finally {
    if (more) schedule();
  }
}

/** @type {WeakMap<Sink, Set<Job>>} */
const waiting = new WeakMap();

/**
 * Stops a job until a full output drains or goes away. Jobs that share it share the listeners.
 * @param {Sink} output
 * @param {Job} job
 * @returns {void}
 */
function waitFor(output, job) {
  const jobs = waiting.get(output) ?? new Set();
  if (jobs.size === 0) {
    const events = ["drain", "finish", "close"];
    const resume = () => {
      for (const event of events) output.off?.(event, resume);
      waiting.delete(output);
      for (const waiter of jobs) waiter.wake();
    };
    for (const event of events) output.on?.(event, resume);
  }
  waiting.set(output, jobs.add(job));
}

/**
 * Whether two outputs are one, as process.stdout and process.stderr are on a terminal.
 * @param {Sink | null | undefined} a
 * @param {Sink | null | undefined} b
 * @returns {boolean}
 */
function same(a, b) {
  if (a?.fd !== 1 || b?.fd !== 2) return a === b;
  const [out, err] = [fstatSync(1), fstatSync(2)];
  return out.dev === err.dev && out.ino === err.ino;
}

/** One stream. It reads only what it can write at once, so the stream's own `end` comes last. */
class Job {
  message = Buffer.alloc(0);
  malformed = false;
  finished = false;

  /**
   * @param {import("node:stream").Readable} stream
   * @param {(Sink | null | undefined)[]} outputs
   * @param {(fault: Fault) => void} onFault
   */
  constructor(stream, outputs, onFault) {
    this.stream = stream;
    this.outputs = outputs;
    this.onFault = onFault;
  }

  /** @returns {void} */
  wake() {
    kernel.wake(this);
    schedule();
  }

  /**
   * Called by the kernel's queue. Using all of the budget keeps the job queued.
   * @param {number} budget
   * @returns {number} the bytes used
   */
  serve(budget) {
    let used = 0;
    while (used < budget) {
      const full = this.outputs.find((output) => output?.writableNeedDrain);
      if (full) waitFor(full, this);
      const size = full ? -1 : this.decode(budget - used);
      if (size < 0) break;
      used += size;
    }
    return used;
  }

  /**
   * @param {number} most
   * @returns {number} the bytes decoded, or -1 if the stream has none
   */
  decode(most) {
    const { stream } = this;
    /** @type {unknown} */
    const chunk = stream.readableLength > most ? stream.read(most) : stream.read();
    if (chunk === null) return -1;
    if (!(chunk instanceof Uint8Array)) {
      if (!this.malformed) this.report("UNMUX_MALFORMED", "the stream gives text, not bytes");
      this.malformed = true;
      return most;
    }
    if (chunk.length > most) stream.unshift(chunk.subarray(most)); // object mode ignores sizes
    if (!this.malformed && kernel.split(this, chunk.subarray(0, most))) {
      this.malformed = true;
      this.report("UNMUX_MALFORMED", kernel.verdict(this).reason);
    }
    return Math.min(chunk.length, most);
  }

  /**
   * Called by the kernel's split.
   * @param {number} stream
   * @param {Buffer} bytes
   * @param {boolean} last
   * @returns {void}
   */
  deliver(stream, bytes, last) {
    if (stream === DAEMON_ERROR) {
      this.message = Buffer.concat([this.message, bytes]).subarray(0, LONGEST_MESSAGE);
      if (last) this.reportMessage();
      return;
    }
    const output = this.outputs[stream === STDERR ? 1 : 0];
    if (!output?.writableEnded && !output?.destroyed) output?.write(bytes);
  }

  /** @returns {void} */
  reportMessage() {
    const text = this.message.toString().trimEnd();
    this.message = Buffer.alloc(0);
    this.report("UNMUX_DAEMON_ERROR", `daemon error: ${text}`);
  }

  /**
   * @param {Fault["code"]} code
   * @param {string | undefined} reason
   * @param {Error} [cause]
   * @returns {void}
   */
  report(code, reason, cause) {
    const { offset } = kernel.verdict(this);
    const error = new Error(`${reason} at offset ${offset}`, cause && { cause });
    this.onFault(Object.assign(error, { code, offset }));
  }

  /**
   * @param {unknown} [error]
   * @returns {void}
   */
  finish(error) {
    if (this.finished) return;
    this.finished = true;
    // A stream that fails may have bytes in its buffer, and will not wait for them to be read.
    while (this.stream.readableLength > 0 && this.decode(Infinity) >= 0);
    if (this.message.length > 0) this.reportMessage();
    const cause = error instanceof Error ? error : undefined;
    const reason = kernel.verdict(this).reason ?? (cause && `stream failed (${cause.message})`);
    if (reason && !this.malformed) this.report("UNMUX_TRUNCATED", reason, cause);
  }
}

/** @type {typeof import("./index.d.ts").demuxStream} */
exports.demuxStream = (source, stdout, stderr, options = {}) => {
  const stream = /** @type {import("node:stream").Readable} */ (source);
  if (typeof stream?.read !== "function") {
    throw new TypeError("demuxStream takes a stream; wrap a Buffer in Readable.from(buffer)");
  }
  const onFault = options.onFault ?? ((fault) => process.emitWarning(fault));
  const job = new Job(stream, [stdout, stderr], onFault);
  kernel.attach(
    job,
    options.tty === undefined ? AUTO : options.tty ? RAW : FRAMED,
    same(stdout, stderr),
  );
  stream.on("readable", () => job.wake());
  // Ahead of the caller's listeners, which may end the outputs.
  for (const event of ["end", "error", "close"]) {
    stream.prependListener(event, (error) => job.finish(error));
  }
};
