// One readable stream: its place in the queue, and the reading that its jobs share.
"use strict";
const { AsyncResource } = require("node:async_hooks");
const { performance } = require("node:perf_hooks");
const { Readable } = require("node:stream");
const queue = require("./queue.js");

/** @import { Job } from "./job.js" */
/** @import { ClientRequest } from "node:http" */
/**
 * Node has no public way to ask for these.
 * @typedef {object} Internals
 * @property {ClientRequest} [req] of a response, or of docker-modem's wrapper of one
 * @property {Stream} [_output] the response inside that wrapper
 * @property {ClientRequest | null} [_httpMessage] null for a socket that HTTP has upgraded
 * @property {boolean} [_dumped] the HTTP request of this response was aborted
 * @property {object} [_readableState]
 * @property {boolean} _readableState.readableListening `readable` is what stops the flow
 * @property {boolean} _readableState.ended the last byte has arrived
 * @property {number} _readableState.highWaterMark
 */
/** @typedef {{ timeout?: number, setTimeout?(ms: number): unknown }} Timed */
/** @typedef {Readable & Internals & Timed} Stream */
/**
 * @typedef {object} Ending
 * @property {boolean} abandoned the caller stopped it short of the end of what had arrived
 * @property {Error} [cause] of its failure, if it failed
 * @property {(() => unknown)[]} events that it has emitted, and its listeners are yet to get
 */

const MARKER = Buffer.alloc(1);
const PERIOD_MS = 900; // under the second after which a full output looks at its waiters again
const BYTES_EACH_PERIOD = 384 * 1024;
/** More than the daemon's buffers and both ends of a TCP connection hold. */
const READ_AHEAD = 16 * 1024 * 1024;

/** @type {(job: Job) => boolean} */
const isBusy = (job) => job.busy;
/** @type {(job: Job) => boolean} */
const isReady = (job) => job.busy && !job.blockedBy;

class Source {
  /** @type {Job[]} */
  jobs = [];
  /** The stream's buffer starts with MARKER. */
  marked = false;
  /** MARKER is being read. It is not data, so the caller's listeners must not get it. */
  unmarking = false;
  /** @type {Ending | undefined} The stream has stopped, and what had arrived is being written. */
  ending;
  finished = false;
  /** @type {Set<() => void>} */
  onFinish = new Set();
  readersAhead = 0;
  /** The bytes read since it last ran dry. */
  run = 0;
  /** The bytes that a live stream has yet to read before `periodEnd`. */
  due = 0;
  periodEnd = 0;
  visits = 0;
  /** The socket's timeout in milliseconds, while that is suspended. */
  timeout = 0;
  /** Streams share turns, so a write would otherwise see another caller's AsyncLocalStorage. */
  context = new AsyncResource("unmux");

  /** @param {Stream} stream */
  constructor(stream) {
    this.stream = stream;
    this.unwrappedRead = stream.read.bind(stream);
    this.node = queue.join(this);
    /** It is from attach or exec. */
    this.live =
      stream._httpMessage === null || /\/(attach|start)(\?|$)/.test(stream.req?.path ?? "");
    this.paused = stream.readableFlowing === false && !stream._readableState?.readableListening;
    this.wrapFlow();
    this.wrapEvents();
    this.watchWrappedResponse();
    stream.on("error", () => {}); // it becomes a fault
    stream.on("readable", () => {
      this.suspendTimeout();
      this.holdEnd();
      this.wake();
    });
  }

  /**
   * With a listener for `readable`, a stream counts as paused already, so its own pause() and
   * resume() would tell us nothing. In readable-stream 1 they would also start a second reader.
   */
  wrapFlow() {
    const { stream } = this;
    const { pause } = stream;
    stream.pause = () => {
      this.paused = !this.ending;
      return stream;
    };
    stream.resume = () => {
      this.paused = false;
      this.wake();
      return stream;
    };
    // What anyone else read would be missing from the outputs. A read of 0 only asks for more.
    stream.read = (size) => {
      // When a pipe drains, readable-stream 3 skips resume(), sets the flag and starts to read.
      if (stream.readableFlowing) pause.call(stream).resume();
      return size === 0 ? this.unwrappedRead(0) : null;
    };
  }

  /** The caller's listeners may end the outputs, so the last events wait for the last write. */
  wrapEvents() {
    const { stream } = this;
    const { emit } = stream;
    stream.emit = (event, /** @type {any[]} */ ...args) => {
      if (event === "data" && this.unmarking) return false;
      if (event === "end" || event === "error" || event === "close") {
        this.stop(event === "error" ? args[0] : undefined);
        if (this.ending?.events.push(() => emit.call(stream, event, ...args))) return true;
      }
      return emit.call(stream, event, ...args);
    };
  }

  /** docker-modem's stream for attaching with stdin says nothing when its connection fails. */
  watchWrappedResponse() {
    const { _output: response, req: request } = this.stream;
    // Ending that stream closes the connection, which is then no failure.
    response?.on?.("error", (error) => this.stop(request?.writableEnded ? undefined : error));
  }

  /** @returns {Timed} the stream, or the socket under it */
  get socket() {
    return this.stream.req?.socket ?? this.stream;
  }

  /**
   * A timeout is meant for a silent daemon. While input waits here, the socket is idle only because
   * it is not being read.
   */
  suspendTimeout() {
    const { socket } = this;
    if (!socket.timeout || !socket.setTimeout) return;
    this.timeout = socket.timeout;
    socket.setTimeout(0);
  }

  restoreTimeout() {
    if (this.timeout > 0 && !this.socket.timeout) this.socket.setTimeout?.(this.timeout);
    this.timeout = 0;
  }

  wake() {
    queue.wake(this.node, this);
  }

  /**
   * @param {queue.Budget} budget
   * @returns {boolean} whether it has more to do
   */
  visit(budget) {
    this.visits++;
    const more = this.context.runInAsyncScope(this.serve, this, budget);
    this.holdEnd();
    return more;
  }

  /**
   * A stream emits `end` once its buffer is empty. A byte put there holds that back until all that
   * was read has been written.
   */
  holdEnd() {
    const { stream } = this;
    // Node's own streams emit `readable` when their end arrives. readable-stream 1 does not.
    if (stream instanceof Readable && stream._readableState?.ended === false) return;
    if (this.marked || this.stopped || !this.jobs.some(isBusy)) return;
    this.marked = true;
    stream.unshift(MARKER);
  }

  /** @returns {boolean} whether the stream has failed, or was destroyed or aborted */
  get stopped() {
    const { stream } = this;
    return Boolean(stream.destroyed || stream._dumped || stream.errored);
  }

  /** @returns {boolean} whether anything that has arrived is yet to be written */
  get behind() {
    return this.jobs.some(isBusy) || this.stream.readableLength > 0;
  }

  /** @returns {boolean} whether nothing more will arrive */
  get allArrived() {
    return Boolean(this.ending || this.stream._readableState?.ended);
  }

  /** Buffers input even while the jobs are busy. Each call needs one of stopReadingAhead(). */
  startReadingAhead() {
    const state = this.stream._readableState;
    if (this.readersAhead++ === 0 && state) state.highWaterMark += READ_AHEAD;
    this.unwrappedRead(0);
  }

  stopReadingAhead() {
    const state = this.stream._readableState;
    if (--this.readersAhead === 0 && state) state.highWaterMark -= READ_AHEAD;
  }

  /** @returns {number} the bytes that have arrived since it last ran dry */
  get backlog() {
    return this.run + (this.stream.readableLength ?? 0);
  }

  /**
   * A log waits on disk for a slow reader. A live process's output waits in pipes, which dockerd
   * closes a few seconds after the exit, and what is still in them is lost with no sign. The exit
   * cannot be foreseen, so a live stream is always read fast enough to empty them in time.
   * @returns {boolean} whether it must read on, even if an output is full
   */
  get lagging() {
    if (this.live && performance.now() >= this.periodEnd) {
      this.periodEnd = performance.now() + PERIOD_MS;
      this.due = BYTES_EACH_PERIOD;
    }
    return this.due > 0;
  }

  /** @returns {boolean} whether it can do nothing until the daemon or the caller acts */
  get idle() {
    return this.paused || !this.behind || this.jobs.some((job) => job.stalled);
  }

  /**
   * @param {queue.Budget} budget
   * @returns {boolean} whether it has more to do
   */
  serve(budget) {
    const { jobs } = this;
    for (;;) {
      if (this.stopped) this.stop(this.stream.errored ?? undefined);
      if (!this.ending && (this.paused || this.stopped)) return false;
      const job = jobs.find(isReady);
      if (job) {
        if (!job.step(budget)) return true;
        continue;
      }
      if (jobs.some(isBusy)) return false;
      const chunk = this.read();
      if (chunk === null) return this.ranDry();
      const size = chunk.length ?? 0;
      this.run += size;
      this.due -= size;
      for (const job of jobs) job.feed(chunk);
      // Reads that are empty or discarded take time too.
      if (!jobs.some(isBusy) && (--budget.frames <= 0 || (budget.bytes -= size) <= 0)) return true;
    }
  }

  /** @returns {{ length?: number } | null} */
  read() {
    if (this.marked) {
      this.unmarking = true;
      this.unwrappedRead(MARKER.length);
      this.marked = this.unmarking = false;
    }
    return this.unwrappedRead();
  }

  /** @returns {false} */
  ranDry() {
    this.run = 0;
    this.restoreTimeout();
    this.finish();
    return false;
  }

  /**
   * What had arrived is still written in turns, but waits for no output and no resume(): the
   * stream's last events must come.
   * @param {Error} [cause]
   */
  stop(cause) {
    const { stream, behind } = this;
    if (this.ending || this.finished) return;
    const aborted = Boolean(stream._dumped || stream._output?._dumped);
    const byCaller = aborted || (cause ? cause.name === "AbortError" : stream.destroyed);
    this.paused = false;
    for (const job of this.jobs) job.unblock();
    if (byCaller) cause = undefined;
    this.ending = { abandoned: byCaller && behind, cause, events: [] };
    if (behind) this.wake();
    else this.finish();
  }

  finish() {
    const { ending } = this;
    if (!ending) return;
    for (const job of this.jobs) job.finish(ending);
    this.ending = undefined;
    this.finished = true;
    for (const emit of ending.events) {
      try {
        emit();
      } catch (error) {
        queue.throwLater(error);
      }
    }
    for (const listener of this.onFinish) listener();
  }
}

exports.Source = Source;
