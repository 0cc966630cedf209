// One call of demuxStream: delivers its decoder's writes and faults, and waits for full outputs.
"use strict";
const { isUint8Array } = require("node:util/types");
const { Decoder, STDERR } = require("./decoder.js");
const { areSame, filled, fullOutputs, isClosed } = require("./outputs.js");

/** @import { Report, Write } from "./decoder.js" */
/** @import { Options } from "./index.d.ts" */
/** @import { FullOutput, Sink } from "./outputs.js" */
/** @import { Budget } from "./queue.js" */
/** @import { Ending, Source } from "./source.js" */

const OUTPUT_NAMES = ["stdout", "stderr"];
const HEADER = 8;
/** The input that a short message may write to a full output, or each frame would wait for a drain. */
const CREDIT = 8192;

class Job {
  credit = CREDIT;
  /** It had the smallest backlog when its output last drained, so it too may use its credit. */
  favoured = false;
  /** @type {FullOutput | undefined} */
  blockedBy;
  /** That output has taken nothing for a long time. */
  stalled = false;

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
    this.backPressure = options.backPressure;
    this.onFault = options.onFault ?? ((fault) => process.emitWarning(fault));
    this.onThrow = onThrow;
  }

  /** @returns {boolean} whether step() has anything to do */
  get busy() {
    return this.decoder.oldest !== null || this.decoder.input.length > 0;
  }

  /** @param {unknown} chunk */
  feed(chunk) {
    if (this.decoder.failed) return;
    if (isUint8Array(chunk)) {
      this.decoder.input = chunk;
    } else {
      this.decoder.fail("the stream gives text, not bytes");
      this.deliverAll();
    }
  }

  /**
   * Decodes some more if it must, and delivers what it may.
   * @param {Budget} budget
   * @returns {boolean} false if the budget is spent
   */
  step(budget) {
    const { decoder, source } = this;
    if (budget.frames <= 0) return false;
    if (!decoder.oldest) {
      if (budget.bytes <= 0) return false;
      decoder.decode(budget);
    }
    while (budget.frames > 0 && decoder.oldest && !this.blockedBy && !source.paused) {
      budget.frames--;
      this.deliver(decoder.take());
    }
    return true;
  }

  /** @param {Ending} ending */
  finish({ abandoned, cause }) {
    this.backPressure = false; // what is left is in memory already
    this.decoder.end(abandoned, cause);
    this.deliverAll();
  }

  deliverAll() {
    while (this.decoder.oldest) this.deliver(this.decoder.take());
  }

  /** @param {Write | Report} result */
  deliver(result) {
    try {
      if ("bytes" in result) this.write(result.stream === STDERR ? 1 : 0, result.bytes);
      else this.report(result);
    } catch (error) {
      this.onThrow(error);
    }
  }

  /** @param {Report} report */
  report({ code, reason, offset, cause }) {
    const fault = new Error(`${reason} at offset ${offset}`, cause && { cause });
    this.onFault(Object.assign(fault, { code, offset }));
  }

  /**
   * This runs for every frame. What is rare is kept out of it, so that V8 inlines it.
   * @param {number} index
   * @param {Buffer} bytes
   */
  write(index, bytes) {
    const output = this.outputs[index];
    if (!output) return;
    if (isClosed(output)) return this.giveUp(index, "is closed");
    const mayBeFull = output.writableNeedDrain ?? output.on; // cheaper to ask than the map
    const full = mayBeFull && fullOutputs.get(output);
    if (full) this.writeToFull(index, full, bytes);
    else if (output.write(bytes) === false) this.awaitRoom(filled(output), bytes.length);
  }

  /**
   * A stream that has stopped cannot wait, so only the limit keeps many such from taking all memory.
   * @param {number} index
   * @param {FullOutput} full
   * @param {Buffer} bytes
   */
  writeToFull(index, full, bytes) {
    if (this.source.ending && this.backPressure !== false && full.overLimit) {
      return this.giveUp(index, "is too far behind for a stream that has stopped");
    }
    full.write(bytes);
    this.awaitRoom(fullOutputs.get(full.output), bytes.length);
  }

  /**
   * Discards all that is still to come for an output, so that what it got has no gap.
   * @param {number} index
   * @param {string} why
   */
  giveUp(index, why) {
    const output = this.outputs[index];
    this.outputs = this.outputs.map((each) => (each === output ? null : each));
    const reason = `output lost: ${OUTPUT_NAMES[index]} ${why}`;
    const cause = output?.errored ?? undefined;
    this.report({ code: "UNMUX_OUTPUT_LOST", reason, offset: this.decoder.offset, cause });
  }

  /**
   * Only its own write blocks a job, so each of those that share a slow output gets its turn.
   * @param {FullOutput | undefined} full
   * @param {number} size of the write that it had no room for
   */
  awaitRoom(full, size) {
    if (this.source.ending || !full?.blocks(this)) return;
    if (this.favoured || this.source.backlog <= CREDIT) {
      this.credit -= HEADER + size;
      if (this.credit >= 0) return;
    }
    this.unblock();
    this.blockedBy = full;
    full.add(this);
  }

  /** @param {boolean} favoured */
  onRoom(favoured) {
    this.unblock();
    this.credit = CREDIT;
    this.favoured = favoured;
    this.source.wake();
  }

  /** @param {number} seconds */
  onStall(seconds) {
    if (this.stalled) return;
    this.stalled = true;
    if (this.backPressure) return; // the caller asked for the wait
    const reason = `still waiting for an output that has taken nothing for ${seconds} s`;
    this.deliver({ code: "UNMUX_OUTPUT_STALLED", reason, offset: this.decoder.offset });
  }

  unblock() {
    this.blockedBy?.remove(this);
    this.blockedBy = undefined;
    this.stalled = false;
  }
}

exports.Job = Job;
