// One stream's decoder. It turns input into pieces, and runs none of the caller's code meanwhile,
// so whatever a write does or throws, the kernel is never in the middle of a call.
"use strict";
const { Pieces } = require("./pieces.js");
const { host, kernel, memory } = require("./wasm.js");

/** @import { Options } from "./index.d.ts" */
/** @import { Budget } from "./queue.js" */

const [FRAMED, RAW, AUTO] = [0, 1, 2];
const EMPTY = Buffer.alloc(0);
/** A sink whose every write is slow would otherwise get ever fewer bytes for each. */
const FEWEST_BYTES = 4096;

host.piece = found;
const [INPUT, INPUT_SIZE] = [kernel.input_address(), kernel.input_size()];
const STATE = kernel.state_address();

const NOWHERE = new Pieces();
/** Where the call in progress puts what it finds. */
let pieces = NOWHERE;
/** The kernel's input is a copy of `pieces.memory`, from here on. */
let originalStart = 0;

/**
 * A piece that lies in the input is a view of the original, and costs no copy.
 * @param {number} address
 * @param {number} size
 * @param {number} stream
 * @param {number} last
 * @param {number} offset
 * @returns {void}
 */
function found(address, size, stream, last, offset) {
  const at = address - INPUT;
  const place =
    at >= 0 && at < INPUT_SIZE
      ? originalStart + at
      : Buffer.from(memory.bytes.subarray(address, address + size));
  pieces.add(place, size, stream, last !== 0, offset);
}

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
    this.state = Buffer.alloc(kernel.state_size(writes === "lines"));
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
    pieces = this.pieces;
  }

  /** @returns {void} */
  save() {
    memory.bytes.copy(this.state, 0, STATE);
    pieces = NOWHERE;
  }

  /**
   * Charges the budget for the bytes. The frames are charged as they are written.
   * @param {Budget} budget
   * @returns {void}
   */
  decode(budget) {
    const most = Math.min(Math.max(budget.bytes, FEWEST_BYTES), this.reach);
    const window = this.input.length > most ? this.input.subarray(0, most) : this.input;
    this.pieces.memory = window.buffer;
    originalStart = window.byteOffset;
    memory.bytes.set(window, INPUT);
    this.load();
    const used = this.run(window.length, Math.min(budget.frames, INPUT_SIZE));
    budget.bytes -= used;
    this.reach = used < window.length ? Math.min(used + FEWEST_BYTES, INPUT_SIZE) : INPUT_SIZE;
    this.malformed = Boolean(kernel.is_malformed());
    this.input = used < this.input.length && !this.malformed ? this.input.subarray(used) : EMPTY;
    // A TTY has no frames, so what was read together is written together.
    if (this.writes === "frames" && this.input === EMPTY && kernel.is_raw()) {
      this.pieces.markNewestLast();
    }
    this.save();
  }

  /**
   * @param {number} size
   * @param {number} frames
   * @returns {number} the bytes used
   */
  run(size, frames) {
    if (this.writes === "frames") return kernel.decode_frames(size, frames);
    if (this.writes === "lines") return kernel.decode_lines(size, frames);
    return kernel.decode_joined(size, this.merged);
  }

  /**
   * Makes pieces of the lines that have no newline yet.
   * @returns {void}
   */
  finish() {
    this.load();
    if (this.writes === "lines") kernel.finish_lines();
    this.save();
  }

  /** @returns {{ offset: number, reason?: string }} with a reason unless the input can end here */
  verdict() {
    this.load();
    const [offset, text] = [kernel.offset(), kernel.verdict()];
    this.save();
    if (text === 0) return { offset };
    return { offset, reason: memory.bytes.toString("latin1", text, memory.bytes.indexOf(0, text)) };
  }
}

exports.Decoder = Decoder;
