// Keeps a container's exit from being seen before its output.
//
// docker.run() resolves when the daemon answers its /wait request, and docker-modem has written
// everything by then only because it never yields. So that answer is delayed here until the streams
// attached to the container are written. A demuxStream is handed nothing that leads to the request,
// which is why it is found through Node's diagnostics channel.
"use strict";
const { subscribe } = require("node:diagnostics_channel");
const timers = require("node:timers");

/** @import { EventEmitter } from "node:events" */
/** @import { ClientRequest, IncomingMessage } from "node:http" */
/** @import { Source } from "./source.js" */

/** A stream may stay open after the exit. It counts as written once two checks find it idle. */
const CHECK_MS = 500;

/** @type {Map<WeakRef<Source>, string>} Attached streams, with their containers. */
const attached = new Map();
/** @type {FinalizationRegistry<WeakRef<Source>>} */
const collected = new FinalizationRegistry((reference) => attached.delete(reference));
/** @type {WeakMap<object, ClientRequest>} By socket, since an upgraded one forgets its request. */
const attachRequests = new WeakMap();

/**
 * @param {ClientRequest & { socketPath?: string } | undefined} request
 * @param {"attach" | "wait"} action
 * @returns {string | undefined} the daemon and the container, if the request is for that action
 */
function containerOf(request, action) {
  const match = request?.path?.match(/\/containers\/([^/?]+)\/(\w+)(\?|$)/);
  if (!request || match?.[2] !== action) return undefined;
  return `${request.socketPath} ${request.getHeader("host")} ${match[1]}`;
}

/**
 * @param {string} container
 * @returns {Source[]} those that are not over
 */
function attachedTo(container) {
  const sources = [];
  for (const [reference, itsContainer] of attached) {
    const source = reference.deref();
    if (itsContainer === container && source && !source.finished) sources.push(source);
  }
  return sources;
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
 * From `end` on, a response's events wait until the container's output is written.
 * @param {EventEmitter} response
 * @param {string} container
 * @returns {void}
 */
function delayEnd(response, container) {
  const { emit } = response;
  /** @type {Promise<unknown> | undefined} */
  let delay;
  response.emit = (name, ...args) => {
    const sources = name === "end" ? attachedTo(container) : [];
    if (sources.length > 0) delay = Promise.all(sources.map(written));
    if (!delay) return emit.call(response, name, ...args);
    delay.then(() => process.nextTick(() => emit.call(response, name, ...args)));
    return true;
  };
}

/**
 * @param {ClientRequest} request for /wait
 * @param {string} container
 * @returns {void}
 */
function delayAnswer(request, container) {
  const { emit } = request;
  /** @type {IncomingMessage | undefined} */
  let response;
  request.emit = (event, /** @type {any[]} */ ...args) => {
    if (event === "response") {
      response = args[0];
      delayEnd(args[0], container);
    }
    const sources = event === "timeout" ? attachedTo(container) : [];
    if (sources.length === 0) return emit.call(request, event, ...args);

    // Back-pressure delays the exit itself, so the timeout starts again once the output is written.
    const timeOut = () => response?.complete || emit.call(request, event);
    const ms = request.socket?.timeout;
    Promise.all(sources.map(written)).then(() => timers.setTimeout(timeOut, ms).unref());
    return true;
  };
}

subscribe("http.client.request.start", (message) => {
  const { request } = /** @type {{ request: ClientRequest }} */ (message);
  const container = containerOf(request, "wait");
  if (container) delayAnswer(request, container);
  if (request.socket && containerOf(request, "attach")) attachRequests.set(request.socket, request);
});

/**
 * @param {Source} source which may or may not be attached to a container
 * @returns {void}
 */
exports.delayExit = (source) => {
  const { stream } = source;
  const container = containerOf(stream.req ?? attachRequests.get(stream), "attach");
  if (!container) return;
  const reference = new WeakRef(source);
  attached.set(reference, container);
  collected.register(source, reference);
};
