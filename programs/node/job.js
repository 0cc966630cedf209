// One call of demuxStream: makes writes and faults of a decoder's pieces.
"use strict";
const { isUint8Array } = require("node:util/types");
const { Decoder } = require("./decoder.js");
const { same, stopWaiting, waitFor } = require("./outputs.js");

/** @import { Piece } from "./pieces.js" */
/** @import { Fault, Options } from "./index.d.ts" */
/** @import { Sink } from "./outputs.js" */
/** @import { Budget } from "./queue.js" */
/** @import { Ending, Source } from "./source.js" */

const [STDERR, DAEMON_ERROR] = [2, 3];
const HEADER = 8;
const EMPTY = Buffer.alloc(0);
/** A longer frame or line comes in parts, so that a false length cannot take all memory. */
const LONGEST_WRITE = 4 * 1024 * 1024;
const LONGEST_MESSAGE = 65536;
/** An output with more than this untaken gets no more from streams that their callers stopped. */
const STALLED = 1024 * 1024;
/** The input that a quiet stream may write to a full output, or each frame would wait for a drain. */
const CREDIT = 8192;

/** The start of a frame or a line. It is a copy, so that it keeps none of the reads alive. */
class Unfinished {
  buffer = EMPTY;
  size = 0;

  /**
   * @param {Buffer} bytes
   * @returns {void}
   */
  add(bytes) {
    if (this.size + bytes.length > this.buffer.length) {
      const larger = Buffer.allocUnsafe(2 * this.size + bytes.length);
      larger.set(this.buffer.subarray(0, this.size));
      this.buffer = larger;
    }
    this.buffer.set(bytes, this.size);
    this.size += bytes.length;
  }

  /** @returns {Buffer} */
  take() {
    const bytes = this.buffer.subarray(0, this.size);
    this.buffer = EMPTY;
    this.size = 0;
    return bytes;
  }
}

class Job {
  unfinished = [new Unfinished(), new Unfinished()];
  message = new Unfinished();
  /** Whether each output had room after its last write in this step, and so needs no checks. */
  roomy = [false, false];
  /** The last read was small, and is written on credit. */
  quiet = false;
  credit = CREDIT;
  /** An output is full. */
  blocked = false;
  /** It has reported that the stream is malformed, and discards the rest. */
  failed = false;

  /**
   * @param {Source} source
   * @param {(Sink | null | undefined)[]} outputs
   * @param {Options} options
   * @param {(error: unknown) => void} onThrow gets what an output or `onFault` throws
   */
  constructor(source, outputs, options, onThrow) {
    const merged = options.writes === "joined" && same(outputs[0], outputs[1]);
    /** @type {Decoder} */
    this.decoder = new Decoder(options, merged, source.jobs[0]?.decoder);
    this.source = source;
    this.outputs = outputs;
    this.backPressure = options.backPressure ?? true;
    this.onFault = options.onFault ?? ((fault) => process.emitWarning(fault));
    this.onThrow = onThrow;
  }

  /** @returns {boolean} whether step() has anything to do */
  get busy() {
    const { input, malformed, pieces } = this.decoder;
    return !pieces.empty || (!this.failed && (input.length > 0 || malformed));
  }

  /**
   * @param {unknown} chunk
   * @returns {void}
   */
  feed(chunk) {
    if (this.failed) return;
    if (Buffer.isBuffer(chunk)) this.decoder.input = chunk;
    else if (isUint8Array(chunk))
      this.feed(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    else this.fail("the stream gives text, not bytes");
    this.quiet = this.decoder.input.length <= CREDIT;
  }

  /**
   * Delivers some of what is decoded, or else decodes some more.
   * @param {Budget} budget
   * @returns {boolean} false if the budget is spent
   */
  step(budget) {
    if (budget.frames <= 0) return false;
    if (!this.decoder.pieces.empty) {
      this.deliverSome(budget);
    } else if (this.decoder.malformed) {
      this.fail(this.decoder.verdict().reason);
    } else {
      if (budget.bytes <= 0) return false;
      this.decoder.decode(budget);
    }
    if (!this.busy) this.decoder.pieces.clear();
    return true;
  }

  /**
   * @param {Budget} budget
   * @returns {void}
   */
  deliverSome(budget) {
    const { source } = this;
    const { pieces } = this.decoder;
    this.roomy = [false, false];
    do this.deliver(pieces.take());
    while (--budget.frames > 0 && !pieces.empty && !this.blocked && !source.paused);
  }

  /**
   * @param {Piece} piece
   * @returns {void}
   */
  deliver({ bytes, stream, last, offset }) {
    if (stream === DAEMON_ERROR) {
      this.message.add(bytes.subarray(0, LONGEST_MESSAGE - this.message.size));
      if (last) this.reportMessage(offset);
      return;
    }
    const index = stream === STDERR ? 1 : 0;
    const unfinished = this.unfinished[index];
    if (!this.outputs[index]) return;
    if (last && unfinished.size === 0) return this.write(index, bytes);
    unfinished.add(bytes);
    if (last || unfinished.size > LONGEST_WRITE) this.write(index, unfinished.take());
  }

  /**
   * This runs for every frame. What is rare is kept out of it, so that V8 inlines it.
   * @param {number} index
   * @param {Buffer} bytes
   * @returns {void}
   */
  write(index, bytes) {
    const output = this.outputs[index];
    if (!output || output.writableEnded || output.destroyed) return;
    const chunk = this.roomy[index] ? bytes : this.chunkFor(output, bytes);
    try {
      if (!chunk || (this.roomy[index] = Boolean(output.write(chunk)))) return;
      this.awaitRoom(output, chunk.length);
    } catch (error) {
      this.onThrow(error);
    }
  }

  /**
   * @param {Sink} output which may have failed or be full
   * @param {Buffer} bytes
   * @returns {Buffer | null} what to write to it
   */
  chunkFor(output, bytes) {
    if (output.errored) return null;
    if (!this.backPressure || !output.writableNeedDrain) return bytes;
    if (this.source.ending?.byCaller && Number(output.writableLength) > STALLED) {
      this.outputs = this.outputs.map((each) => (each === output ? null : each)); // leave no gap
      return null;
    }
    return Buffer.from(bytes); // a view would keep its whole read alive while it waits
  }

  /**
   * Only its own write blocks a job, so each of those that share a slow output gets its turn.
   * @param {Sink} output
   * @param {number} size of the write that it had no room for
   * @returns {void}
   */
  awaitRoom(output, size) {
    if (!this.backPressure || !output.writableNeedDrain || this.source.ending) return;
    if (this.quiet && (this.credit -= HEADER + size) >= 0) return;
    this.credit = CREDIT;
    this.blocked = waitFor(output, this.onRoom);
  }

  onRoom = () => {
    this.unblock();
    this.source.wake();
  };

  /** @returns {void} */
  unblock() {
    this.blocked = false;
    for (const output of this.outputs) if (output) stopWaiting(output, this.onRoom);
  }

  /**
   * Writes the frame or the lines that will never be finished.
   * @returns {void}
   */
  flush() {
    this.decoder.finish();
    while (!this.decoder.pieces.empty) this.deliver(this.decoder.pieces.take());
    this.unfinished.forEach((start, index) => start.size > 0 && this.write(index, start.take()));
    if (this.message.size > 0) this.reportMessage(this.decoder.verdict().offset);
  }

  /**
   * @param {string | undefined} reason
   * @returns {void}
   */
  fail(reason) {
    this.failed = true;
    this.flush();
    this.report("UNMUX_MALFORMED", reason, this.decoder.verdict().offset);
  }

  /**
   * @param {Ending} ending
   * @returns {void}
   */
  finish({ cause, abandoned }) {
    const { offset, reason = cause && `stream failed (${cause.message ?? cause})` } =
      this.decoder.verdict();
    if (this.failed || (reason && abandoned)) return;
    this.flush();
    if (reason) this.report("UNMUX_TRUNCATED", reason, offset, cause);
  }

  /**
   * @param {number} offset
   * @returns {void}
   */
  reportMessage(offset) {
    const text = this.message.take().toString().trimEnd();
    this.report("UNMUX_DAEMON_ERROR", `daemon error: ${text}`, offset);
  }

  /**
   * @param {Fault["code"]} code
   * @param {string | undefined} reason
   * @param {number} offset
   * @param {Error} [cause]
   * @returns {void}
   */
  report(code, reason, offset, cause) {
    const fault = new Error(`${reason} at offset ${offset}`, cause && { cause });
    try {
      this.onFault(Object.assign(fault, { code, offset }));
    } catch (error) {
      this.onThrow(error);
    }
  }
}

exports.Job = Job;
