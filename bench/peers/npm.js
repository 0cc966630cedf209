// Usage: npm.js DECODER [FILE]
// Runs a decoder from npm on a file or stdin, with buffered outputs.
"use strict";
const { createReadStream, writeFileSync } = require("node:fs");
const { PassThrough } = require("node:stream");
const decoders = require("./decoders.js");

/**
 * Its write() skips a stream's bookkeeping, so the time is the decoder's.
 * @param {number} fd
 * @returns {import("node:stream").Writable}
 */
function buffered(fd) {
  const buffer = Buffer.alloc(65536);
  let used = 0;
  const flush = () => {
    writeFileSync(fd, buffer.subarray(0, used));
    used = 0;
  };
  process.on("exit", flush);
  return Object.assign(new PassThrough(), {
    /** @type {(chunk: Buffer) => boolean} */
    write(chunk) {
      if (used + chunk.length > buffer.length) flush();
      if (chunk.length > buffer.length) writeFileSync(fd, chunk);
      else used += chunk.copy(buffer, used);
      return true;
    },
  });
}

const [name, file] = process.argv.slice(2);
decoders[name]()(file ? createReadStream(file) : process.stdin, buffered(1), buffered(2));
