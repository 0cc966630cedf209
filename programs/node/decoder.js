// One stream's decoder. It turns input into a list of writes and faults, and runs none of the
// caller's code meanwhile, so whatever a write does or throws, the kernel is never in mid-call.
"use strict";
const { PAGE, host, kernel, memory } = require("./wasm.js");

/** @import { Fault, Options } from "./index.d.ts" */
/** @import { Budget } from "./queue.js" */
/** @typedef {{ stream: number, bytes: Buffer }} Write */
/** @typedef {{ code: Fault["code"], reason: string, offset: number, cause?: Error }} Report */
/** @typedef {(Write | Report) & { next: Result | null }} Result */

const [FRAMED, RAW, AUTO] = [0, 1, 2];
const [STDOUT, STDERR, DAEMON_ERROR] = [1, 2, 3];
const EMPTY = Buffer.alloc(0);
/** A longer frame or line comes in parts, so that a false length cannot take all memory. */
const LONGEST_WRITE = 4 * 1024 * 1024;
const LONGEST_MESSAGE = 65536;
/** A sink whose every write is slow would otherwise get ever fewer bytes for each. */
const FEWEST_BYTES = 4096;

/** Where the kernel's input is copied to. A page holds one of Node's reads. */
const INPUT = memory.grow();
const STATE = kernel.state_address();

/** @type {new (memory: ArrayBufferLike, start: number, size: number) => Buffer} */
const View = Reflect.get(Buffer, Symbol.species); // what subarray() makes, without its checks

/** The start of a frame or a line. It is a copy, so that it keeps none of the reads alive. */
class Unfinished {
  buffer = EMPTY;
  size = 0;

  /** @param {Buffer} bytes */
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

/** @type {Decoder} The one whose state the kernel holds. */
let current;
/** @type {ArrayBufferLike} What the kernel's input is a copy of, from `originalStart` on. */
let original = EMPTY.buffer;
let originalStart = 0;

class Decoder {
  /** @type {Uint8Array} What is yet to be decoded. */
  input = EMPTY;
  /** @type {Result | null} What is yet to be delivered. A list costs less here than an array. */
  oldest = null;
  /** @type {Result | null} */
  newest = null;
  out = new Unfinished();
  err = new Unfinished();
  message = new Unfinished();
  /** The most to copy for the next call, which its frames may stop long before its bytes. */
  reach = PAGE;
  hadLongPrefix = false;
  /** The stream is malformed, and the rest is discarded. */
  failed = false;

  /**
   * @param {Options} options
   * @param {boolean} merged whether joined frames of both streams go to one output
   * @param {Decoder} [earlier] one on the same stream, whose place this starts from
   */
  constructor({ tty, writes = "frames", timestamps, details }, merged, earlier) {
    this.writes = writes;
    this.merged = merged;
    if (earlier) this.input = earlier.input;
    earlier?.load();
    const statedMode = tty ? RAW : FRAMED;
    const mode = tty === undefined ? AUTO : statedMode;
    const size = kernel.start(!!earlier, mode, writes === "lines", !!timestamps, !!details);
    this.state = Buffer.alloc(size);
    this.save();
  }

  load() {
    current = this;
    memory.bytes.set(this.state, STATE);
  }

  save() {
    memory.bytes.copy(this.state, 0, STATE);
  }

  /** @param {Result} result */
  add(result) {
    if (this.newest) this.newest.next = result;
    else this.oldest = result;
    this.newest = result;
  }

  /** @returns {Result} the oldest, which must exist */
  take() {
    const result = /** @type {Result} */ (this.oldest);
    this.oldest = result.next;
    if (!this.oldest) this.newest = null;
    return result;
  }

  /**
   * Charges the budget for the bytes. The frames are charged as they are delivered.
   * @param {Budget} budget
   */
  decode(budget) {
    const { input } = this;
    const size = Math.min(Math.max(budget.bytes, FEWEST_BYTES), this.reach, input.length);
    original = input.buffer;
    originalStart = input.byteOffset;
    memory.bytes.set(input.subarray(0, size), INPUT);
    this.load();
    const used = this.run(size, budget.frames);
    this.save();
    original = EMPTY.buffer;

    budget.bytes -= used;
    this.reach = used < size ? Math.min(used + FEWEST_BYTES, PAGE) : PAGE;
    this.input = used < input.length ? input.subarray(used) : EMPTY;
    if (kernel.is_malformed()) this.fail(this.verdict());
  }

  /**
   * @param {number} size
   * @param {number} frames
   * @returns {number} the bytes used
   */
  run(size, frames) {
    if (this.writes === "lines") return kernel.decode_lines(INPUT, size, frames);
    if (this.writes === "joined") return kernel.decode_joined(INPUT, size, this.merged);
    return kernel.decode_frames(INPUT, size, frames, size === this.input.length);
  }

  /**
   * @param {Buffer} bytes
   * @param {number} stream
   * @param {boolean} last whether the piece ends its frame or line
   */
  addPiece(bytes, stream, last) {
    if (stream === DAEMON_ERROR) {
      this.message.add(bytes.subarray(0, LONGEST_MESSAGE - this.message.size));
      if (!last) return;
      const text = this.message.take().toString().trimEnd();
      return this.addReport("UNMUX_DAEMON_ERROR", `daemon error: ${text}`);
    }
    const unfinished = stream === STDERR ? this.err : this.out;
    if (unfinished.size > 0 || !last) {
      unfinished.add(bytes);
      if (!last && unfinished.size <= LONGEST_WRITE) return;
      bytes = unfinished.take();
    }
    this.add({ stream, bytes, next: null });
  }

  /**
   * The state must be loaded.
   * @param {Fault["code"]} code
   * @param {string} reason
   * @param {Error} [cause]
   */
  addReport(code, reason, cause) {
    this.add({ code, reason, offset: kernel.offset(), cause, next: null });
  }

  /** @returns {number} how many bytes are decoded */
  get offset() {
    this.load();
    return kernel.offset();
  }

  /** @returns {string} why the input cannot end here, or nothing if it can */
  verdict() {
    this.load();
    const text = kernel.verdict();
    return text ? memory.bytes.toString("latin1", text, memory.bytes.indexOf(0, text)) : "";
  }

  /** Makes results of the frame or the lines that will never be finished. */
  flush() {
    this.load();
    if (this.writes === "lines") kernel.finish_lines();
    if (this.out.size > 0) this.addPiece(EMPTY, STDOUT, true);
    if (this.err.size > 0) this.addPiece(EMPTY, STDERR, true);
    if (this.message.size > 0) this.addPiece(EMPTY, DAEMON_ERROR, true);
  }

  /** @param {string} reason */
  fail(reason) {
    this.failed = true;
    this.input = EMPTY;
    this.flush();
    this.addReport("UNMUX_MALFORMED", reason);
  }

  /**
   * @param {boolean} abandoned whether the caller stopped the stream short of what had arrived
   * @param {Error} [cause] of the stream's failure, if it failed
   */
  end(abandoned, cause) {
    if (this.failed) return;
    const cut = this.verdict();
    // A caller who stops a backlog cuts a frame by chance. As in docker-modem, it is not written.
    if (cut && abandoned && this.writes === "frames") return;
    this.flush();
    const reason = cut || (cause && `stream failed (${cause.message ?? cause})`);
    if (reason && !abandoned) this.addReport("UNMUX_TRUNCATED", reason, cause);
  }
}

/** @type {(address: number, size: number, stream: number, last: number) => void} */
host.piece = (address, size, stream, last) => {
  // The kernel's own buffers lie below the input, and will be reused.
  const bytes =
    address < INPUT
      ? Buffer.from(memory.bytes.subarray(address, address + size))
      : new View(original, originalStart + address - INPUT, size);
  current.addPiece(bytes, stream, last !== 0);
};

/** @type {(limit: number) => void} */
host.longPrefix = (limit) => {
  if (current.hadLongPrefix) return;
  current.hadLongPrefix = true;
  current.addReport("UNMUX_LONG_PREFIX", `a long line has no prefix within ${limit} bytes`);
};

module.exports = { Decoder, STDERR };
