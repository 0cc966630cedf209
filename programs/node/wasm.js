// The kernel. It is one instance, since V8 reserves 10 GB of address space for each.
"use strict";
const { performance } = require("node:perf_hooks");
const modules = require("./modules.js");

const PAGE = 65536;

/** @type {Record<string, Function>} What the kernel calls. decoder.js and queue.js fill it in. */
const host = {};

/** @type {Record<string, (...args: number[]) => unknown>} */
const env = {
  host_milliseconds: () => performance.now(),
  host_piece: (data, size, stream, last) => host.piece(data, size, stream, last),
  host_long_prefix: (limit) => host.longPrefix(limit),
  host_visit: (node, bytes, frames) => host.visit(node, bytes, frames),
};

const compiled = new WebAssembly.Module(Buffer.from(modules.kernel, "base64"));
/** @type {{ memory: WebAssembly.Memory } & Record<string, (...args: unknown[]) => number>} */
const kernel = /** @type {any} */ (new WebAssembly.Instance(compiled, { env }).exports);

const memory = {
  /** Growing replaces these two. Numbers are little-endian, whatever the processor. */
  bytes: Buffer.from(kernel.memory.buffer),
  numbers: new DataView(kernel.memory.buffer),

  /** @returns {number} the address of a new page */
  grow() {
    const address = kernel.memory.grow(1) * PAGE;
    memory.bytes = Buffer.from(kernel.memory.buffer);
    memory.numbers = new DataView(kernel.memory.buffer);
    return address;
  },
};

module.exports = { PAGE, host, kernel, memory };
