import { type Fields, isFields, parseJson } from "../../transcript/values.js";
import {
  BACKSLASH,
  CLOSE_BRACE,
  COLON,
  COMMA,
  NEWLINE,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  RETURN,
  SPACE,
} from "./ascii.js";
import { Damage } from "./damage.js";
import { decodeText, Utf8Transcoder } from "./encoding.js";
import { RecordScanner } from "./scanner.js";

/** A longer line may be a whole log in one array, so it is scanned as it comes rather than gathered. */
const MAX_GATHERED_BYTES = 16 * 2 ** 20;

export type OnRecord = (record: Fields, size: number) => void;

/** Bytes in any chunks to JSON objects. One object a line is the fast path; the scanner takes all else. */
export class RecordSplitter {
  readonly damage = new Damage();
  private readonly transcoder = new Utf8Transcoder();
  private readonly scanner: RecordScanner;
  private line = 1;
  private unfinished: Buffer[] = [];
  private lineSize = 0;

  constructor(
    private readonly onRecord: OnRecord,
    isEnvelope: (start: string) => boolean = () => false,
  ) {
    this.scanner = new RecordScanner({ damage: this.damage, accept: (bytes) => this.accept(bytes), isEnvelope });
  }

  /** The caller may reuse the chunk's memory afterwards. */
  push(chunk: Buffer): void {
    const bytes = this.transcoder.push(chunk);
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      this.endLine(bytes.subarray(start, end));
      start = end + 1;
    }
    if (start < bytes.length) this.gather(Buffer.from(bytes.subarray(start)));
  }

  /** Takes a last line that lacks only its newline. Half a line waits for the rest. */
  pause(): void {
    const line = Buffer.concat(this.unfinished);
    if (!this.scanner.busy && looksWhole(line) && this.accept(line)) this.unfinished = [];
  }

  end(): void {
    this.endLine(this.transcoder.end());
    this.scanner.abandon();
  }

  private gather(piece: Buffer): void {
    this.unfinished.push(piece);
    this.lineSize += piece.length;
    if (this.lineSize <= MAX_GATHERED_BYTES) return;
    for (const part of this.unfinished.splice(0)) this.scanner.feed(part, this.line);
  }

  private endLine(lastPiece: Buffer): void {
    if (this.lineSize === 0 && lastPiece.length <= MAX_GATHERED_BYTES) {
      this.readLine(lastPiece);
    } else {
      this.gather(lastPiece);
      if (this.lineSize > MAX_GATHERED_BYTES) this.scanner.endLine();
      else this.readLine(Buffer.concat(this.unfinished.splice(0)));
      this.lineSize = 0;
    }
    this.line++;
  }

  private readLine(line: Buffer): void {
    if (this.scanner.busy) {
      this.scan(line);
    } else if (!(looksWhole(line) && this.accept(line))) {
      // A writer that died in mid-line leaves the next record glued to the stump.
      const start = startOfLastObject(line);
      const glued = start > 0 ? parseJson(decodeText(line.subarray(start))) : undefined;
      this.scan(isFields(glued) ? line.subarray(0, start) : line);
      if (isFields(glued)) {
        this.scanner.abandon();
        this.onRecord(glued, line.length - start);
      }
    }
  }

  private scan(line: Buffer): void {
    this.scanner.feed(line, this.line);
    this.scanner.endLine();
  }

  private accept(bytes: Buffer): boolean {
    const record = parseJson(decodeText(bytes));
    if (!isFields(record)) return false;
    this.onRecord(record, bytes.length);
    return true;
  }
}

function looksWhole(line: Buffer): boolean {
  const last = line[line.length - 1] === RETURN ? line.length - 2 : line.length - 1;
  return line[0] === OPEN_BRACE && line[last] === CLOSE_BRACE;
}

/** Where the object that ends the line starts, unless it is a value inside another; else -1. */
function startOfLastObject(line: Buffer): number {
  const previous = (before: number) => {
    let at = before - 1;
    while (at >= 0 && (line[at] as number) <= SPACE) at--;
    return at;
  };
  const last = previous(line.length);
  if (line[last] !== CLOSE_BRACE) return -1;

  let depth = 0;
  let inString = false;
  for (let at = last; at >= 0; at--) {
    if (line[at] === QUOTE) {
      let backslashes = 0;
      while (line[at - backslashes - 1] === BACKSLASH) backslashes++;
      if (backslashes % 2 === 0) inString = !inString;
    } else if (!inString && line[at] === CLOSE_BRACE) {
      depth++;
    } else if (!inString && line[at] === OPEN_BRACE && --depth === 0) {
      const before = line[previous(at)];
      return before === COLON || before === COMMA || before === OPEN_BRACKET ? -1 : at;
    }
  }
  return -1;
}
