import { fstatSync, writeSync } from "node:fs";
import { ExplainedError } from "../../text/explained-error.js";
import { sanitize } from "../../text/sanitize.js";

/** Whoever read our output has had enough, as `head` does. */
export class OutputClosed extends Error {}

export class OutputError extends ExplainedError {}

const STDOUT = 1;
const STDERR = 2;
const BUFFER_CHARACTERS = 64 * 1024;

/** Asks `node:tty` only about devices, because loading it costs a few milliseconds of every piped run. */
export function isatty(fd: number): boolean {
  return fstatSync(fd).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(fd);
}

/** Whether a command can take the keys and draw on the whole screen. */
export const hasScreen = () => isatty(0) && isatty(STDOUT) && process.env.TERM !== "dumb";

/** What to throw for a write to standard output that failed. */
export function outputErrorOf({ code, message }: NodeJS.ErrnoException): Error {
  const isClosed = code === "EPIPE" || code === "EOF" || code === "ECONNRESET";
  return isClosed ? new OutputClosed() : new OutputError(`cannot write the output: ${message}`);
}

/** Writes all of it before returning, so that a slow reader slows us down rather than filling our memory. */
function writeAll(fd: number, text: string): void {
  // A Windows console needs Node's own conversion from UTF-8.
  if (process.platform === "win32" && isatty(fd)) {
    (fd === STDOUT ? process.stdout : process.stderr).write(text);
    return;
  }
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      const failure = error as NodeJS.ErrnoException;
      if (failure.code === "EAGAIN") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      else if (fd === STDERR) return;
      else throw outputErrorOf(failure);
    }
  }
}

let statusIsShown = false;

/** A line on a terminal's standard error that the next one, or any other output, replaces. */
export function showStatus(text: string): void {
  if (!isatty(STDERR)) return;
  writeAll(STDERR, `\r\x1b[K${text}`);
  statusIsShown = text !== "";
}

export function clearStatus(): void {
  if (statusIsShown) showStatus("");
}

/** A note for the user, on standard error. It may quote a log, so it is made safe. */
export function note(message: string): void {
  clearStatus();
  writeAll(STDERR, `toolreel: ${sanitize(message)}\n`);
}

export function writeToStderr(text: string): void {
  writeAll(STDERR, text);
}

/** For a result that is one piece of text. */
export function print(text: string): void {
  const output = new Output();
  output.write(text);
  output.flush();
}

/** Standard output, buffered. */
export class Output {
  readonly isTerminal = isatty(STDOUT);
  hasWritten = false;
  private buffered = "";

  get color(): boolean {
    const { FORCE_COLOR: forced, NO_COLOR: refused, TERM: terminal } = process.env;
    if (forced) return forced !== "0" && forced !== "false";
    return this.isTerminal && !refused && terminal !== "dumb";
  }

  write(text: string): void {
    this.hasWritten = true;
    this.buffered += text;
    if (this.buffered.length >= BUFFER_CHARACTERS) this.flush();
  }

  flush(): void {
    const text = this.buffered;
    if (!text) return;
    this.buffered = "";
    if (this.isTerminal) clearStatus();
    writeAll(STDOUT, text);
  }
}
