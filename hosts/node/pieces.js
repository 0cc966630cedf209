// Pieces that are decoded and not yet delivered. They are kept as numbers until then, since an
// object for each is work for the garbage collector that V8 cannot optimise away.
"use strict";

/** @typedef {{ bytes: Buffer, stream: number, last: boolean, offset: number }} Piece */

const [PLACE, SIZE, KIND, OFFSET, SLOTS] = [0, 1, 2, 3, 4];
const LAST = 4; // added to the stream's number, to make a kind
const NOTHING = new ArrayBuffer(0);

/** @type {new (memory: ArrayBufferLike, start: number, size: number) => Buffer} */
const View = Reflect.get(Buffer, Symbol.species); // what subarray() makes, without its checks

class Pieces {
  /** @type {ArrayBufferLike} The read that they lie in. */
  memory = NOTHING;
  /** @type {any[]} */
  slots = [];
  next = 0;
  end = 0;

  /** @returns {boolean} */
  get empty() {
    return this.next === this.end;
  }

  /**
   * @param {number | Buffer} place where it starts in `memory`, or a copy of it
   * @param {number} size
   * @param {number} stream
   * @param {boolean} last
   * @param {number} offset
   * @returns {void}
   */
  add(place, size, stream, last, offset) {
    if (this.empty) this.next = this.end = 0;
    const { slots, end } = this;
    slots[end + PLACE] = place;
    slots[end + SIZE] = size;
    slots[end + KIND] = last ? stream + LAST : stream;
    slots[end + OFFSET] = offset;
    this.end += SLOTS;
  }

  /** @returns {void} */
  markNewestLast() {
    this.slots[this.end - SLOTS + KIND] |= LAST;
  }

  /** @returns {Piece} the oldest */
  take() {
    const { slots, next } = this;
    const place = slots[next + PLACE];
    const kind = slots[next + KIND];
    this.next += SLOTS;
    return {
      bytes: typeof place === "number" ? new View(this.memory, place, slots[next + SIZE]) : place,
      stream: kind % LAST,
      last: kind >= LAST,
      offset: slots[next + OFFSET],
    };
  }

  /** @returns {void} */
  free() {
    this.memory = NOTHING;
    this.slots = [];
  }
}

exports.Pieces = Pieces;
