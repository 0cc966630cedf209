// One stream's decoder. It turns input into pieces, and runs none of the caller's code meanwhile,
// so whatever a write does or throws, the kernel is never in the middle of a call.
"use strict";
const { Pieces } = require("./pieces.js");
const { kernel, memory } = require("./wasm.js");

/** @import { Options } from "./index.d.ts" */
/** @import { Budget } from "./queue.js" */

const [FRAMED, RAW, AUTO] = [0, 1, 2];
const EMPTY = Buffer.alloc(0);
/** A sink whose every write is slow would otherwise get ever fewer bytes for each. */
const FEWEST_BYTES = 4096;

const [INPUT, INPUT_SIZE] = [kernel.input_address(), kernel.input_size()];
const STATE = kernel.state_address();

class Decoder {
  /** @type {Buffer} What is yet to be decoded. */
  input = EMPTY;
  pieces = new Pieces();
  malformed = false;
  /** The most to copy for the next call, which its frames may stop long before its bytes. */
  reach = INPUT_SIZE;

  /**
   * @param {Options} options
   * @param {boolean} merged whether joined frames of both streams go to one output
   * @param {Decoder} [earlier] one on the same stream, whose place this starts from
   */
  constructor({ tty, writes = "frames", timestamps, details }, merged, earlier) {
    this.writes = writes;
    this.merged = merged;
    /** @type {Buffer} */
    this.state = Buffer.alloc(kernel.state_size(writes === "lines", !!details));
    if (earlier) {
      earlier.state.copy(this.state);
      this.input = earlier.input;
    }
    this.load();
    kernel.start(tty === undefined ? AUTO : tty ? RAW : FRAMED, !!timestamps, !!details);
    this.save();
  }

  /** @returns {void} */
  load() {
    memory.bytes.set(this.state, STATE);
  }

  /** @returns {void} */
  save() {
    memory.bytes.copy(this.state, 0, STATE);
  }

  /**
   * Charges the budget for the bytes. The frames are charged as they are written.
   * @param {Budget} budget
   * @returns {void}
   */
  decode(budget) {
    const most = Math.min(Math.max(budget.bytes, FEWEST_BYTES), this.reach);
    const window = this.input.length > most ? this.input.subarray(0, most) : this.input;
    this.pieces.expect(window);
    memory.bytes.set(window, INPUT);
    this.load();
    const used = this.run(window.length, budget.frames);
    this.pieces.receive();
    this.save();
    budget.bytes -= used;
    this.reach = used < window.length ? Math.min(used + FEWEST_BYTES, INPUT_SIZE) : INPUT_SIZE;
    this.malformed = Boolean(kernel.is_malformed());
    this.input = used < this.input.length && !this.malformed ? this.input.subarray(used) : EMPTY;
  }

  /**
   * @param {number} size
   * @param {number} frames
   * @returns {number} the bytes used
   */
  run(size, frames) {
    if (this.writes === "frames")
      return kernel.decode_frames(size, frames, size === this.input.length);
    if (this.writes === "lines") return kernel.decode_lines(size, frames);
    return kernel.decode_joined(size, this.merged);
  }

  /**
   * Makes pieces of the lines that have no newline yet.
   * @returns {void}
   */
  finish() {
    if (this.writes !== "lines") return;
    this.pieces.expect();
    this.load();
    kernel.finish_lines();
    this.pieces.receive();
    this.save();
  }

  /** @returns {{ offset: number, reason?: string }} with a reason unless the input can end here */
  verdict() {
    this.load();
    const [offset, text] = [kernel.offset(), kernel.verdict()];
    if (text === 0) return { offset };
    return { offset, reason: memory.bytes.toString("latin1", text, memory.bytes.indexOf(0, text)) };
  }
}

exports.Decoder = Decoder;
