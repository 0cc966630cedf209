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

/** @typedef {{ daemon: string, container: string }} Target The container is as it was named. */

/** A stream may stay open after the exit. It counts as written once two checks find it idle. */
const CHECK_MS = 500;

/** @type {Map<WeakRef<Source>, Target | undefined>} Attached streams, with what they asked for. */
const attached = new Map();
/** @type {FinalizationRegistry<WeakRef<Source>>} */
const collected = new FinalizationRegistry((reference) => attached.delete(reference));
/** @type {WeakMap<object, Request>} By socket, since an upgraded one forgets its request. */
const requests = new WeakMap();

/**
 * @param {Request | null | undefined} request
 * @param {"attach" | "wait"} action
 * @returns {Target | undefined} if the request is for that action
 */
function targetOf(request, action) {
  const match = request?.path?.match(/\/containers\/([^/?]+)\/(\w+)(\?|$)/);
  if (!request || match?.[2] !== action) return undefined;
  return { daemon: `${request.socketPath} ${request.getHeader("host")}`, container: match[1] };
}

/**
 * A container goes by its name, its ID or any start of that, and a name can look like an ID.
 * @param {string} a
 * @param {string} b
 * @returns {boolean}
 */
function mayBeOneContainer(a, b) {
  const areFullIds = [a, b].every((name) => /^[\da-f]{64}$/.test(name));
  return !areFullIds && [a, b].some((name) => /^[\da-f]+$/.test(name));
}

/**
 * A container's streams end when it exits. So a stream that may be another container's is read ahead
 * until the second check, and is waited for after that only if its end has arrived.
 * @param {Source} source
 * @param {boolean} isSure
 * @returns {Promise<void>}
 */
function written(source, isSure) {
  if (!isSure) source.startReadingAhead();
  return new Promise((resolve) => {
    let visits = source.visits;
    let checks = 0;
    let idleChecks = 0;
    const timer = timers.setInterval(() => {
      checks++;
      idleChecks = source.idle && source.visits === visits ? idleChecks + 1 : 0;
      visits = source.visits;
      const isAnothers = !isSure && checks === 2 && !source.allArrived;
      if (idleChecks === 2 || isAnothers) done();
    }, CHECK_MS);
    const done = () => {
      timers.clearInterval(timer);
      if (!isSure) source.stopReadingAhead();
      source.onFinish.delete(done);
      resolve();
    };
    source.onFinish.add(done);
  });
}

/**
 * If one stream was attached with the same name or ID as the wait, the rest are ignored. That spares
 * docker.run() the second that it would take to rule them out.
 * @param {Target} waited
 * @returns {Promise<unknown> | undefined} unless all its attached streams are over
 */
function allWritten(waited) {
  const sure = [];
  const possible = [];
  for (const [reference, target] of attached) {
    if (target && target.daemon !== waited.daemon) continue;
    if (target?.container === waited.container) sure.push(reference);
    else if (!target || mayBeOneContainer(target.container, waited.container))
      possible.push(reference);
  }

  const isSure = sure.length > 0;
  const waits = [];
  for (const reference of isSure ? sure : possible) {
    const source = reference.deref();
    if (source && !source.finished) waits.push(written(source, isSure));
  }
  return waits.length > 0 ? Promise.all(waits) : undefined;
}

/**
 * The headers come at once, and the body's end at the exit.
 * @param {IncomingMessage} response to /wait
 * @param {Target} target
 */
function delayEnd(response, target) {
  const { push } = response;
  response.push = (chunk) => {
    const delay = chunk === null && allWritten(target);
    if (!delay) return push.call(response, chunk);
    delay.then(() => push.call(response, null));
    return false;
  };
}

/**
 * Back-pressure delays the exit itself, so the timeout starts again once the output is written.
 * @param {Request} request for /wait
 * @param {Target} target
 */
function delayTimeout(request, target) {
  const { emit } = request;
  const timeOut = () => request.res?.complete || emit.call(request, "timeout");
  request.emit = (event, /** @type {any[]} */ ...args) => {
    const delay = event === "timeout" && allWritten(target);
    if (!delay) return emit.call(request, event, ...args);
    const ms = request.socket?.timeout;
    delay.then(() => timers.setTimeout(timeOut, ms).unref());
    return true;
  };
}

/** @param {Target} waited whose streams from earlier runs say nothing about this one */
function forgetFinished(waited) {
  for (const [reference, target] of attached) {
    const isOver = reference.deref()?.finished ?? true;
    if (isOver && target?.container === waited.container) attached.delete(reference);
  }
}

/** @param {Request | null | undefined} request */
function noteRequest(request) {
  if (request?.socket) requests.set(request.socket, request);
}

subscribe("http.client.request.start", (message) => {
  const { request } = /** @type {{ request: Request }} */ (message);
  noteRequest(request);
  const target = targetOf(request, "wait");
  if (!target) return;
  forgetFinished(target);
  delayTimeout(request, target);
  request.prependListener("response", (response) => delayEnd(response, target));
});

// That channel omits a request that is left open for stdin. Its socket leaves the agent to upgrade.
// This one omits TLS and SSH, so there such a socket may be any container's.
subscribe("net.client.socket", (message) => {
  const { socket } = /** @type {{ socket: Stream }} */ (message);
  socket.once("agentRemove", () => noteRequest(socket._httpMessage));
});

/** @param {Source} source which may or may not be attached to a container */
exports.delayExit = (source) => {
  const { stream } = source;
  const request = stream.req ?? requests.get(stream);
  const target = targetOf(request, "attach");
  const isUnknown = !request && source.live;
  if (!target && !isUnknown) return;
  const reference = new WeakRef(source);
  attached.set(reference, target);
  collected.register(source, reference);
};
