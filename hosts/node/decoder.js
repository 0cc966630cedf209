// One stream's decoder. It turns input into pieces, and runs none of the caller's code meanwhile,
// so whatever a write does or throws, the kernel is never in the middle of a call.
"use strict";
const { host, kernel, memory } = require("./wasm.js");

/** @import { Options } from "./index.d.ts" */
/** @import { Budget } from "./queue.js" */
/** @typedef {{ bytes: Buffer, stream: number, last: boolean, offset: number }} Piece */

const [FRAMED, RAW, AUTO] = [0, 1, 2];
const EMPTY = Buffer.alloc(0);
/** A sink whose every write is slow would otherwise get ever fewer bytes for each. */
const FEWEST_BYTES = 4096;

/** @type {new (memory: ArrayBufferLike, start: number, size: number) => Buffer} */
const View = Reflect.get(Buffer, Symbol.species); // what subarray() makes, without its checks

host.piece = found;
const [INPUT, INPUT_SIZE] = [kernel.input_address(), kernel.input_size()];
const STATE = kernel.state_address();

/** @type {Piece[]} What the call in progress has found. */
let pieces = [];
/** @type {ArrayBufferLike} The kernel's input is a copy of this, from `originalStart` on. */
let original = EMPTY.buffer;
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
  const bytes =
    at >= 0 && at < INPUT_SIZE
      ? new View(original, originalStart + at, size)
      : Buffer.from(memory.bytes.subarray(address, address + size));
  pieces.push({ bytes, stream, last: last !== 0, offset });
}

class Decoder {
  /** @type {Buffer} What is yet to be decoded. */
  input = EMPTY;
  malformed = false;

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
  }

  /** @returns {Piece[]} what was found since load() */
  save() {
    const result = pieces;
    memory.bytes.copy(this.state, 0, STATE);
    pieces = [];
    return result;
  }

  /**
   * Charges the budget for the bytes. The frames are charged as they are written.
   * @param {Budget} budget
   * @returns {Piece[]}
   */
  decode(budget) {
    const most = Math.min(Math.max(budget.bytes, FEWEST_BYTES), INPUT_SIZE);
    const window = this.input.length > most ? this.input.subarray(0, most) : this.input;
    original = window.buffer;
    originalStart = window.byteOffset;
    memory.bytes.set(window, INPUT);
    this.load();
    const used = this.run(window.length, Math.min(budget.frames, INPUT_SIZE));
    original = EMPTY.buffer;
    budget.bytes -= used;
    this.malformed = Boolean(kernel.is_malformed());
    this.input = used < this.input.length && !this.malformed ? this.input.subarray(used) : EMPTY;
    // A TTY has no frames, so what was read together is written together.
    if (this.writes === "frames" && this.input === EMPTY && kernel.is_raw()) {
      pieces[pieces.length - 1].last = true;
    }
    return this.save();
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

  /** @returns {Piece[]} the lines that have no newline yet */
  finish() {
    this.load();
    if (this.writes === "lines") kernel.finish_lines();
    return this.save();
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
