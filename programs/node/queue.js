// The one queue that all of a thread's streams share, and its turns on the event loop.
"use strict";
const { setImmediate } = require("node:timers");
const { PAGE, host, kernel, memory } = require("./wasm.js");

/** @typedef {{ bytes: number, frames: number }} Budget */
/** @typedef {{ visit(budget: Budget): boolean }} Member `visit` returns whether it has more. */

/** A quiet stream waits about this long. Less costs throughput: `make bench-node` varies it. */
exports.turnNs = 250_000;

host.visit = visit;
const NODE_SIZE = kernel.node_size();
let scheduled = false;

/** @type {Map<number, Member>} By their nodes' addresses. Only these are kept from collection. */
const queued = new Map();
/** @type {number[]} */
const freeNodes = [];
const collected = new FinalizationRegistry((/** @type {number} */ node) => freeNodes.push(node));

/**
 * @param {Member} member
 * @returns {number} a node, which is the member's for as long as it lives
 */
exports.join = (member) => {
  if (freeNodes.length === 0) {
    const page = memory.grow();
    for (let at = 0; at + NODE_SIZE <= PAGE; at += NODE_SIZE) freeNodes.push(page + at);
  }
  const node = /** @type {number} */ (freeNodes.pop());
  memory.bytes.fill(0, node, node + NODE_SIZE);
  collected.register(member, node);
  return node;
};

/**
 * @param {number} node
 * @param {Member} member
 */
exports.wake = (node, member) => {
  queued.set(node, member);
  kernel.wake(node);
  if (!scheduled) setImmediate(turn);
  scheduled = true;
};

/**
 * Makes an exception uncaught, as it would be in any listener, but once the turn is over.
 * @param {unknown} error
 */
function throwLater(error) {
  process.nextTick(() => {
    throw error;
  });
}
exports.throwLater = throwLater;

function turn() {
  scheduled = Boolean(kernel.turn(exports.turnNs));
  if (scheduled) setImmediate(turn);
}

/**
 * The arguments are addresses.
 * @param {number} node
 * @param {number} bytes
 * @param {number} frames
 * @returns {boolean}
 */
function visit(node, bytes, frames) {
  const member = /** @type {Member} */ (queued.get(node));
  const budget = {
    bytes: memory.numbers.getUint32(bytes, true),
    frames: memory.numbers.getUint32(frames, true),
  };
  let more = true;
  queued.delete(node); // a wake-up during the visit puts it back
  try {
    more = member.visit(budget);
  } catch (error) {
    throwLater(error);
  }
  if (more) queued.set(node, member);
  memory.numbers.setUint32(bytes, Math.max(budget.bytes, 0), true);
  memory.numbers.setUint32(frames, Math.max(budget.frames, 0), true);
  return more;
}
