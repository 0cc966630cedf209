// Keeps a container's exit from being seen before its output.
//
// docker.run() resolves when the daemon answers its /wait request, and docker-modem has written
// everything by then only because it never yields. So that answer is delayed here until the streams
// attached to the container are written. A demuxStream is handed nothing that leads to the request,
// which is why it is found through Node's diagnostics channels.
"use strict";
const { subscribe } = require("node:diagnostics_channel");
const timers = require("node:timers");

/** @import { ClientRequest, IncomingMessage } from "node:http" */
/** @import { Source, Stream } from "./source.js" */
/** @typedef {ClientRequest & { socketPath?: string, res?: IncomingMessage }} Request */

/** A stream may stay open after the exit. It counts as written once two checks find it idle. */
const CHECK_MS = 500;

/** @type {Map<WeakRef<Source>, string>} Attached streams, with their containers. */
const attached = new Map();
/** @type {FinalizationRegistry<WeakRef<Source>>} */
const collected = new FinalizationRegistry((reference) => attached.delete(reference));
/** @type {WeakMap<object, Request>} By socket, since an upgraded one forgets its request. */
const attachRequests = new WeakMap();

/**
 * @param {Request | null | undefined} request
 * @param {"attach" | "wait"} action
 * @returns {string | undefined} the daemon and the container, if the request is for that action
 */
function containerOf(request, action) {
  const match = request?.path?.match(/\/containers\/([^/?]+)\/(\w+)(\?|$)/);
  if (!request || match?.[2] !== action) return undefined;
  return `${request.socketPath} ${request.getHeader("host")} ${match[1]}`;
}

/**
 * @param {Source} source
 * @returns {Promise<void>}
 */
function written(source) {
  return new Promise((resolve) => {
    let visits = source.visits;
    let idleChecks = 0;
    const timer = timers.setInterval(() => {
      idleChecks = source.idle && source.visits === visits ? idleChecks + 1 : 0;
      visits = source.visits;
      if (idleChecks === 2) done();
    }, CHECK_MS);
    const done = () => {
      timers.clearInterval(timer);
      source.stream.removeListener("end", done).removeListener("close", done);
      resolve();
    };
    source.stream.on("end", done).on("close", done);
  });
}

/**
 * @param {string} container
 * @returns {Promise<unknown> | undefined} unless all its attached streams are over
 */
function allWritten(container) {
  const waits = [];
  for (const [reference, itsContainer] of attached) {
    const source = itsContainer === container && reference.deref();
    if (source && !source.finished) waits.push(written(source));
  }
  return waits.length > 0 ? Promise.all(waits) : undefined;
}

/**
 * The headers come at once, and the body's end at the exit.
 * @param {IncomingMessage} response to /wait
 * @param {string} container
 */
function delayEnd(response, container) {
  const { push } = response;
  response.push = (chunk) => {
    const delay = chunk === null && allWritten(container);
    if (!delay) return push.call(response, chunk);
    delay.then(() => push.call(response, null));
    return false;
  };
}

/**
 * Back-pressure delays the exit itself, so the timeout starts again once the output is written.
 * @param {Request} request for /wait
 * @param {string} container
 */
function delayTimeout(request, container) {
  const { emit } = request;
  const timeOut = () => request.res?.complete || emit.call(request, "timeout");
  request.emit = (event, /** @type {any[]} */ ...args) => {
    const delay = event === "timeout" && allWritten(container);
    if (!delay) return emit.call(request, event, ...args);
    const ms = request.socket?.timeout;
    delay.then(() => timers.setTimeout(timeOut, ms).unref());
    return true;
  };
}

/** @param {Request | null | undefined} request */
function noteAttach(request) {
  if (request?.socket && containerOf(request, "attach"))
    attachRequests.set(request.socket, request);
}

subscribe("http.client.request.start", (message) => {
  const { request } = /** @type {{ request: Request }} */ (message);
  noteAttach(request);
  const container = containerOf(request, "wait");
  if (!container) return;
  delayTimeout(request, container);
  request.prependListener("response", (response) => delayEnd(response, container));
});

// That channel omits a request that is left open for stdin. Its socket leaves the agent to upgrade.
subscribe("net.client.socket", (message) => {
  const { socket } = /** @type {{ socket: Stream }} */ (message);
  socket.once("agentRemove", () => noteAttach(socket._httpMessage));
});

/** @param {Source} source which may or may not be attached to a container */
exports.delayExit = (source) => {
  const { stream } = source;
  const container = containerOf(stream.req ?? attachRequests.get(stream), "attach");
  if (!container) return;
  const reference = new WeakRef(source);
  attached.set(reference, container);
  collected.register(source, reference);
};
