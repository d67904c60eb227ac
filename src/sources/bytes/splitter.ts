import { decodeText, Utf8Transcoder } from "../../storage/encoding.js";
import { requireHeapForRecord } from "../../storage/heap.js";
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
import { RecordScanner } from "./scanner.js";

/** A longer line may be a whole log in one array, so it is scanned as it comes rather than gathered. */
const MAX_GATHERED_BYTES = 16 * 2 ** 20;
const FIRST_LINE_BYTES = 256;
const ONLY_CLOSES = /^\s*[\]}]+$/;

/** The type of the record that stands for one line of server-sent events. */
export const EVENT_LINE = "event-stream line";

/** Likewise, for one line of a log that is plain text or Markdown. Both have the text as `line`. */
export const TEXT_LINE = "text line";

/** `offset` is given for a record that is one whole line of the bytes as they came. */
export type OnRecord = (record: Fields, size: number, offset?: number) => void;

/**
 * A reader's faster way to parse a run of whole lines. It may stop anywhere, and must stop before a line that is not one
 * JSON object, so that damage is found as usual. For each line it gives the offset after its newline, and as much of its
 * record as the reader needs: `true` for all of it, and `false` for none.
 */
export type ParseLines = (lines: Buffer) => { records: (Fields | boolean)[]; ends: ArrayLike<number> };

/** Bytes in any chunks to JSON objects. One object a line is the fast path; the scanner takes all else. */
export class RecordSplitter {
  readonly damage = new Damage();
  parseLines: ParseLines | undefined;
  private readonly transcoder = new Utf8Transcoder();
  private readonly scanner: RecordScanner;
  private line = 1;
  private bytesSeen = 0;
  private unfinished: Buffer[] = [];
  private lineSize = 0;
  /** Told by the first line with any text. */
  private lineType: typeof EVENT_LINE | typeof TEXT_LINE | "json" | undefined;

  constructor(
    private readonly onRecord: OnRecord,
    isEnvelope: (start: string) => boolean = () => false,
    private readonly startsText: (line: string) => boolean = () => false,
  ) {
    this.scanner = new RecordScanner({ damage: this.damage, accept: (bytes) => this.accept(bytes), isEnvelope });
  }

  /** The caller may reuse the chunk's memory afterwards. */
  push(chunk: Buffer): void {
    const bytes = this.transcoder.push(chunk);
    const offset = this.bytesSeen;
    this.bytesSeen += bytes.length;
    const wholeEnd = bytes.lastIndexOf(NEWLINE) + 1;
    let start = 0;
    if (wholeEnd > 0 && this.lineSize > 0) {
      start = bytes.indexOf(NEWLINE) + 1;
      this.endGathered(bytes.subarray(0, start), offset + start);
    }
    this.readLines(bytes.subarray(start, wholeEnd), offset + wholeEnd);
    if (wholeEnd < bytes.length) this.gather(Buffer.from(bytes.subarray(wholeEnd)));
  }

  /** Takes a last line that lacks only its newline. Half a line waits for the rest. */
  pause(): void {
    const line = Buffer.concat(this.unfinished);
    if (this.scanner.busy) {
      // The last line of a pretty-printed document.
      if (!ONLY_CLOSES.test(line.toString("latin1"))) return;
      this.unfinished = [];
      this.scanner.feed(line, this.line);
    } else if (looksWhole(line) && this.accept(line, this.bytesSeen - line.length)) {
      this.unfinished = [];
    } else if (line[0] === OPEN_BRACKET && Array.isArray(parseRecord(line))) {
      this.unfinished = [];
      this.scan(line);
    }
  }

  end(): void {
    this.endGathered(Buffer.concat([this.transcoder.end(), Buffer.of(NEWLINE)]), this.bytesSeen + 1);
    this.scanner.abandon();
  }

  /** Returns how many bytes it took. */
  private readFast(lines: Buffer, parseLines: ParseLines): number {
    const { records, ends } = parseLines(lines);
    let start = 0;
    for (let count = 0; count < records.length; count++) {
      const record = records[count];
      const end = ends[count] as number;
      if (record === true) this.accept(lines.subarray(start, end));
      else if (record) this.onRecord(record, end - start);
      start = end;
    }
    this.line += records.length;
    return start;
  }

  private gather(piece: Buffer): void {
    this.unfinished.push(piece);
    this.lineSize += piece.length;
    if (this.lineSize <= MAX_GATHERED_BYTES) return;
    for (const part of this.unfinished.splice(0)) this.scanner.feed(part, this.line);
  }

  private endGathered(lastPiece: Buffer, endOffset: number): void {
    this.gather(lastPiece);
    if (this.lineSize <= MAX_GATHERED_BYTES) {
      this.readLines(Buffer.concat(this.unfinished.splice(0)), endOffset);
    } else {
      this.scanner.endLine();
      this.line++;
    }
    this.lineSize = 0;
  }

  private readLines(lines: Buffer, endOffset: number): void {
    // Not again after an odd line, so that a run of them does not have the rest looked at for each.
    let mayBeFast = true;
    for (let start = 0; start < lines.length; ) {
      if (mayBeFast && this.parseLines && !this.scanner.busy) {
        const taken = this.readFast(lines.subarray(start), this.parseLines);
        start += taken;
        mayBeFast = taken > 0;
      } else {
        const end = lines.indexOf(NEWLINE, start);
        if (end - start > MAX_GATHERED_BYTES) this.scan(lines.subarray(start, end));
        else this.readLine(lines.subarray(start, end), endOffset - lines.length + start);
        start = end + 1;
        this.line++;
      }
    }
  }

  private readLine(line: Buffer, offset: number): void {
    this.lineType ??= this.typeOfFirst(line);
    if (this.lineType && this.lineType !== "json") {
      this.onRecord({ type: this.lineType, line: decodeText(line) }, line.length);
    } else if (this.scanner.busy) {
      this.scan(line);
    } else if (!(looksWhole(line) && this.accept(line, offset))) {
      // A writer that died in mid-line leaves the next record glued to the stump.
      const start = startOfLastObject(line);
      const glued = start > 0 ? parseRecord(line.subarray(start)) : undefined;
      this.scan(isFields(glued) ? line.subarray(0, start) : line);
      if (isFields(glued)) {
        this.scanner.abandon();
        this.onRecord(glued, line.length - start);
      }
    }
  }

  private typeOfFirst(line: Buffer): RecordSplitter["lineType"] {
    const start = line.toString("utf8", 0, FIRST_LINE_BYTES).trim();
    if (!start) return undefined;
    if (/^(event:|data:|id:|retry:|: )/.test(start)) return EVENT_LINE;
    return !/^[{[]/.test(start) && this.startsText(start) ? TEXT_LINE : "json";
  }

  private scan(line: Buffer): void {
    this.scanner.feed(line, this.line);
    this.scanner.endLine();
  }

  private accept(bytes: Buffer, offset?: number): boolean {
    const record = parseRecord(bytes);
    if (!isFields(record)) return false;
    this.onRecord(record, bytes.length, this.transcoder.isTranscoding ? undefined : offset);
    return true;
  }
}

function parseRecord(bytes: Buffer): unknown {
  requireHeapForRecord(bytes);
  return parseJson(decodeText(bytes));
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
