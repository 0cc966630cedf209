// One call of demuxStream: makes writes and faults of a decoder's pieces.
"use strict";
const { isUint8Array } = require("node:util/types");
const { Decoder } = require("./decoder.js");
const { areSame, filled, fullOutputs, isClosed } = require("./outputs.js");

/** @import { Piece } from "./pieces.js" */
/** @import { Fault, Options } from "./index.d.ts" */
/** @import { FullOutput, Sink } from "./outputs.js" */
/** @import { Budget } from "./queue.js" */
/** @import { Ending, Source } from "./source.js" */

/** The streams of pieces. wasm/decoder.c adds the last. */
const [STDERR, DAEMON_ERROR, LONG_PREFIX] = [2, 3, 4];
const OUTPUT_NAMES = ["stdout", "stderr"];
const HEADER = 8;
const EMPTY = Buffer.alloc(0);
/** A longer frame or line comes in parts, so that a false length cannot take all memory. */
const LONGEST_WRITE = 4 * 1024 * 1024;
const LONGEST_MESSAGE = 65536;
/** The input that a short message may write to a full output, or each frame would wait for a drain. */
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
  credit = CREDIT;
  /** It had the smallest backlog when its output last drained, so it too may use its credit. */
  favoured = false;
  /** @type {FullOutput | undefined} */
  blockedBy;
  /** That output has taken nothing for a long time. */
  stalled = false;
  reportedLongPrefix = false;
  /** It has reported that the stream is malformed, and discards the rest. */
  failed = false;

  /**
   * @param {Source} source
   * @param {(Sink | null | undefined)[]} outputs
   * @param {Options} options
   * @param {(error: unknown) => void} onThrow gets what an output or `onFault` throws
   */
  constructor(source, outputs, options, onThrow) {
    const merged = options.writes === "joined" && areSame(outputs[0], outputs[1]);
    /** @type {Decoder} */
    this.decoder = new Decoder(options, merged, source.jobs[0]?.decoder);
    this.source = source;
    this.outputs = outputs;
    this.backPressure = options.backPressure !== false;
    this.patient = options.backPressure === true;
    this.onFault = options.onFault ?? ((fault) => process.emitWarning(fault));
    this.onThrow = onThrow;
  }

  /** @returns {boolean} whether step() has anything to do */
  get busy() {
    const { input, malformed, pieces } = this.decoder;
    return !pieces.empty || (!this.failed && (input.length > 0 || malformed));
  }

  /** @returns {boolean} */
  get pressed() {
    return this.source.pace?.lagging ?? false;
  }

  /** @returns {number} */
  get backlog() {
    return this.source.backlog;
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
    while (--budget.frames > 0 && !pieces.empty && !this.blockedBy && !source.paused);
  }

  /**
   * @param {Piece} piece
   * @returns {void}
   */
  deliver({ bytes, stream, last, offset }) {
    if (stream >= DAEMON_ERROR) return this.deliverFault({ bytes, stream, last, offset });
    const index = stream === STDERR ? 1 : 0;
    const unfinished = this.unfinished[index];
    if (!this.outputs[index]) return;
    if (last && unfinished.size === 0) return this.write(index, bytes);
    unfinished.add(bytes);
    if (last || unfinished.size > LONGEST_WRITE) this.write(index, unfinished.take());
  }

  /**
   * @param {Piece} piece
   * @returns {void}
   */
  deliverFault({ bytes, stream, last, offset }) {
    if (stream === LONG_PREFIX) {
      if (this.reportedLongPrefix) return;
      this.reportedLongPrefix = true;
      this.report("UNMUX_LONG_PREFIX", "a long line has no prefix within 8000 bytes", offset);
    } else {
      this.message.add(bytes.subarray(0, LONGEST_MESSAGE - this.message.size));
      if (last) this.reportMessage(offset);
    }
  }

  /**
   * This runs for every frame. What is rare is kept out of it, so that V8 inlines it.
   * @param {number} index
   * @param {Buffer} bytes
   * @returns {void}
   */
  write(index, bytes) {
    const output = this.outputs[index];
    if (!output) return;
    if (isClosed(output)) return this.giveUp(index, "is closed");
    try {
      const full = this.roomy[index] ? undefined : fullOutputs.get(output);
      if (full) return this.writeToFull(index, full, bytes);
      this.roomy[index] = output.write(bytes) !== false;
      if (!this.roomy[index]) this.awaitRoom(filled(output), bytes.length);
    } catch (error) {
      this.onThrow(error);
    }
  }

  /**
   * A stream that has stopped cannot wait, so only the limit keeps many such from taking all memory.
   * @param {number} index
   * @param {FullOutput} full
   * @param {Buffer} bytes
   * @returns {void}
   */
  writeToFull(index, full, bytes) {
    if (this.source.ending && this.backPressure && full.overLimit) {
      return this.giveUp(index, "is too far behind for a stream that has stopped");
    }
    full.write(bytes);
    this.awaitRoom(fullOutputs.get(full.output), bytes.length);
  }

  /**
   * Discards all that is still to come for an output, so that what it got has no gap.
   * @param {number} index
   * @param {string} reason
   * @returns {void}
   */
  giveUp(index, reason) {
    const output = this.outputs[index];
    this.outputs = this.outputs.map((each) => (each === output ? null : each));
    const text = `output lost: ${OUTPUT_NAMES[index]} ${reason}`;
    const { offset } = this.decoder.verdict();
    this.report("UNMUX_OUTPUT_LOST", text, offset, output?.errored ?? undefined);
  }

  /**
   * Only its own write blocks a job, so each of those that share a slow output gets its turn.
   * @param {FullOutput | undefined} full
   * @param {number} size of the write that it had no room for
   * @returns {void}
   */
  awaitRoom(full, size) {
    if (!this.backPressure || this.source.ending || !full?.blocks(this)) return;
    if (this.favoured || this.backlog <= CREDIT) {
      this.credit -= HEADER + size;
      if (this.credit >= 0) return;
    }
    this.unblock();
    this.blockedBy = full;
    full.add(this);
  }

  /**
   * @param {boolean} favoured
   * @returns {void}
   */
  onRoom(favoured) {
    this.unblock();
    this.credit = CREDIT;
    this.favoured = favoured;
    this.source.wake();
  }

  /**
   * @param {number} seconds
   * @returns {void}
   */
  onStall(seconds) {
    if (this.stalled) return;
    this.stalled = true;
    if (this.patient) return;
    const reason = `still waiting for an output that has taken nothing for ${seconds} s`;
    this.report("UNMUX_OUTPUT_STALLED", reason, this.decoder.verdict().offset);
  }

  /** @returns {void} */
  unblock() {
    this.blockedBy?.remove(this);
    this.blockedBy = undefined;
    this.stalled = false;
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
    if (this.failed) return;
    const { offset, reason } = this.decoder.verdict();
    // A caller who stops a backlog cuts a frame by chance. As in docker-modem, it is not written.
    const cutByCaller = reason && abandoned;
    if (cutByCaller && this.decoder.writes === "frames") return;
    this.flush();
    const failure = reason ?? (cause && `stream failed (${cause.message ?? cause})`);
    if (failure && !cutByCaller) this.report("UNMUX_TRUNCATED", failure, offset, cause);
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
