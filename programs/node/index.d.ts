/// <reference types="node" />

/** Any writable stream will do, and so will a bare object with `write`. */
export interface Output {
  write(chunk: Buffer): unknown;
}

export interface Fault extends Error {
  code:
    | "UNMUX_DAEMON_ERROR" // the daemon sent this message. Decoding goes on
    | "UNMUX_MALFORMED" // a bad header. The rest of the stream is discarded
    | "UNMUX_TRUNCATED" // the stream ended inside a frame, or failed (see `cause`)
    | "UNMUX_OUTPUT_LOST" // an output closed, or a stream stopped 32 MiB ahead of it
    | "UNMUX_OUTPUT_STALLED" // a full output has taken nothing for 30 s. The wait goes on
    | "UNMUX_LONG_PREFIX"; // a prefix of over 8000 bytes may be repeated inside its line
  /** Where the bad header starts, or how many bytes of the stream had been decoded. */
  offset: number;
}

export interface Options {
  /** Whether the container has a TTY. By default the first four bytes decide. */
  tty?: boolean;
  /** Called after every byte before the fault is written. The default is `process.emitWarning`. */
  onFault?: (fault: Fault) => void;
  /**
   * What one write holds. A frame or a line of more than 4 MiB may come in parts.
   * - `frames`, the default: one frame, in wire order.
   * - `lines`: one whole line, with its newline.
   * - `joined`: many frames, cut anywhere. It is the fastest.
   */
  writes?: "frames" | "lines" | "joined";
  /** With `lines`: the logs have timestamps, so keep only the first one of a long line. */
  timestamps?: boolean;
  /** With `lines`: the same for details. */
  details?: boolean;
  /**
   * Whether to wait for a full output: `true` even if nobody reads it, and `false` never. By default
   * a stream waits for an output that is being read, and a Buffer does not wait.
   */
  backPressure?: boolean;
}

/**
 * Splits Docker's multiplexed stream into two outputs, sharing each turn of the event loop with
 * every other call. Every byte is written before `stream` emits `end` and, if it is attached to a
 * container, before `run()` or `wait()` resolves. The outputs are not ended, and a missing one
 * discards its stream.
 */
export function demuxStream(
  stream: NodeJS.ReadableStream,
  stdout?: Output | null,
  stderr?: Output | null,
  options?: Options,
): void;

/**
 * The same for a whole response, which must not be changed afterwards: writes are views of it. The
 * promise settles when all is written. It rejects only with what an output or `onFault` threw.
 */
export function demuxStream(
  buffer: Uint8Array,
  stdout?: Output | null,
  stderr?: Output | null,
  options?: Options,
): Promise<void>;
