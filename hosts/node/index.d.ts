/** Any writable stream will do, and so will a bare object with `write`. */
export interface Output {
  write(chunk: Buffer): unknown;
}

export interface Fault extends Error {
  /**
   * - `UNMUX_DAEMON_ERROR`: the daemon sent this message. Decoding goes on.
   * - `UNMUX_MALFORMED`: a bad header. The rest of the stream is discarded.
   * - `UNMUX_TRUNCATED`: the stream ended inside a frame, or failed (see `cause`).
   */
  code: "UNMUX_DAEMON_ERROR" | "UNMUX_MALFORMED" | "UNMUX_TRUNCATED";
  /** Where the bad header starts, or how many bytes of the stream had been decoded. */
  offset: number;
}

export interface Options {
  /** Whether the container has a TTY. By default the first four bytes decide. */
  tty?: boolean;
  /** Called after every byte before the fault is written. The default is `process.emitWarning`. */
  onFault?: (fault: Fault) => void;
}

/**
 * Splits Docker's multiplexed stream into two outputs, sharing one budget per event-loop turn with
 * every other call. Every byte is written before `stream` emits `end`. The outputs are not ended,
 * and a missing one discards its stream.
 */
export function demuxStream(
  stream: NodeJS.ReadableStream,
  stdout?: Output | null,
  stderr?: Output | null,
  options?: Options,
): void;
