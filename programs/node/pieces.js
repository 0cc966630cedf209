// Pieces that are decoded and not yet delivered. They are read from the kernel's own records, since
// a call into JavaScript and an object for each would cost more than decoding it.
"use strict";
const { host, kernel, memory } = require("./wasm.js");

/** @typedef {{ bytes: Buffer, stream: number, last: boolean, offset: number }} Piece */

/** The layout of a `record` in wasm/decoder.c. */
const [START, SIZE, STREAM, LAST, OFFSET, RECORD] = [0, 4, 8, 12, 16, 24];
const RECORDS = kernel.records_address();
const EMPTY = Buffer.alloc(0);

/** @type {new (memory: ArrayBufferLike, start: number, size: number) => Buffer} */
const View = Reflect.get(Buffer, Symbol.species); // what subarray() makes, without its checks

class Pieces {
  /** @type {ArrayBufferLike} What the kernel's input is a copy of, from `originalStart` on. */
  original = EMPTY.buffer;
  originalStart = 0;
  /** @type {Buffer[]} Those that do not lie in it. */
  copies = [];
  /** @type {DataView | null} The records, if the kernel has since made others. */
  kept = null;
  next = 0;
  end = 0;

  /** @returns {boolean} */
  get empty() {
    return this.next === this.end;
  }

  /**
   * Comes before a call of the kernel that finds pieces, and only while this is empty.
   * @param {Buffer} input
   * @returns {void}
   */
  expect(input = EMPTY) {
    if (!newest.empty) newest.keep();
    newest = this;
    this.original = input.buffer;
    this.originalStart = input.byteOffset;
    this.kept = null;
  }

  /**
   * Comes after that call.
   * @returns {void}
   */
  receive() {
    this.next = RECORDS;
    this.end = kernel.take_records();
  }

  /** @returns {void} */
  keep() {
    this.kept = new DataView(memory.numbers.buffer.slice(this.next, this.end));
    this.next = 0;
    this.end = this.kept.byteLength;
  }

  /** @returns {Piece} the oldest. One that lies in the input is a view, and costs no copy. */
  take() {
    const records = this.kept ?? memory.numbers;
    const at = this.next;
    const start = records.getInt32(at + START, true);
    this.next += RECORD;
    return {
      bytes:
        start < 0
          ? /** @type {Buffer} */ (this.copies.shift())
          : new View(this.original, this.originalStart + start, records.getInt32(at + SIZE, true)),
      stream: records.getInt32(at + STREAM, true),
      last: records.getInt32(at + LAST, true) !== 0,
      offset: records.getFloat64(at + OFFSET, true),
    };
  }

  /**
   * Drops any that are left, and lets go of the read.
   * @returns {void}
   */
  clear() {
    this.original = EMPTY.buffer;
    this.copies.length = this.next = this.end = 0;
    this.kept = null;
  }
}

/** The one whose records the kernel holds. */
let newest = new Pieces();

/** @type {(address: number, size: number) => unknown} */
host.copy = (address, size) =>
  newest.copies.push(Buffer.from(memory.bytes.subarray(address, address + size)));

exports.Pieces = Pieces;
