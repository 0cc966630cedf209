// The rival that a good engineer would write by hand: 32 frames a stream, then setImmediate.
"use strict";

const BATCH = 32;

/** @type {import("./decoders.js").Decoder} */
module.exports = (stream, stdout, stderr) => {
  let [buffer, at, scheduled] = [Buffer.alloc(0), 0, false];

  function drain() {
    scheduled = false;
    for (let frames = 0; frames < BATCH; ) {
      const end = buffer.length - at < 8 ? Infinity : at + 8 + buffer.readUInt32BE(at + 4);
      if (end <= buffer.length) {
        (buffer[at] === 2 ? stderr : stdout).write(buffer.subarray(at + 8, end));
        at = end;
        frames++;
        continue;
      }
      const chunk = stream.read();
      if (chunk === null) return;
      [buffer, at] = [at < buffer.length ? Buffer.concat([buffer.subarray(at), chunk]) : chunk, 0];
    }
    scheduled = true;
    setImmediate(drain);
  }

  stream.on("readable", () => scheduled || drain());
};
