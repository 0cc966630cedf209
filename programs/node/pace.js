// The least rate at which a live process's output must be read.
//
// A log waits on disk for a slow reader. The output of attach and exec waits in pipes, which dockerd
// closes a few seconds after the process exits, and what is still in them is lost with no sign.
// The exit cannot be foreseen, so such a stream is always read fast enough to empty them in time.
"use strict";
const { performance } = require("node:perf_hooks");

/** @import { Stream } from "./source.js" */

const PERIOD_MS = 900; // under the second after which a full output looks at its waiters again
const BYTES_EACH_PERIOD = 384 * 1024;

class Pace {
  periodStart = -Infinity;
  bytes = 0;

  /** @returns {boolean} whether too little has been read in this period */
  get lagging() {
    this.count(0);
    return this.bytes < BYTES_EACH_PERIOD;
  }

  /**
   * @param {number} size of a read
   * @returns {void}
   */
  count(size) {
    const now = performance.now();
    if (now - this.periodStart >= PERIOD_MS) {
      this.periodStart = now;
      this.bytes = 0;
    }
    this.bytes += size;
  }
}

/**
 * @param {Stream} stream
 * @returns {Pace | undefined} if the stream is from attach or exec
 */
exports.paceFor = (stream) => {
  const upgraded = stream._httpMessage === null;
  const live = upgraded || /\/(attach|start)(\?|$)/.test(stream.req?.path ?? "");
  return live ? new Pace() : undefined;
};
