import { isUtf8 } from "node:buffer";
import { fromWindows1252, toWindows1252 } from "../../text/windows-1252.js";
import { ToolError } from "../errors.js";
import { utf16Of } from "./inspect.js";

/** Replaces `text.slice(start, end)`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const BOM = "\ufeff";

/** In bytes read as Latin-1: a valid UTF-8 sequence, or else one byte outside ASCII. */
const SEQUENCE_OR_STRAY =
  /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})|[\x80-\xff]/g;

/** A byte that is not UTF-8 is carried as half a surrogate pair, which real text never has. */
const STRAY_BASE = 0xdc00;
const STRAY = /([\udc80-\udcff])/gu;
const toStray = (byte: string) => String.fromCharCode(STRAY_BASE + byte.charCodeAt(0));
const fromStray = (stray: string) => String.fromCharCode(stray.charCodeAt(0) - STRAY_BASE);

/** A file's text, which can be changed so that every byte outside the change stays as it was, in any encoding. */
export class TextFile {
  /** Without a byte-order mark. */
  readonly text: string;
  /** As long as `text`, but able to give back the exact bytes. */
  private readonly raw: string;
  private readonly bom: string;
  private readonly encoding: "utf-8" | "utf-16le" | "utf-16be" | "windows-1252" | "damaged utf-8";

  constructor(bytes: Buffer) {
    const utf16 = bytes.length % 2 === 0 ? utf16Of(bytes) : undefined;
    let raw: string;
    if (utf16) {
      this.encoding = utf16;
      raw = (utf16 === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le");
    } else if (isUtf8(bytes)) {
      this.encoding = "utf-8";
      raw = bytes.toString();
    } else {
      raw = bytes
        .toString("latin1")
        .replace(SEQUENCE_OR_STRAY, (all, sequence) =>
          sequence ? Buffer.from(all, "latin1").toString() : toStray(all),
        );
      this.encoding = /[^\0-\x7f\udc80-\udcff]/u.test(raw) ? "damaged utf-8" : "windows-1252";
    }
    this.bom = raw.startsWith(BOM) ? BOM : "";
    this.raw = raw.slice(this.bom.length);
    this.text = utf16 ? this.raw : this.raw.replace(STRAY, (stray) => fromWindows1252(fromStray(stray)));
  }

  /** The end of the line at this offset, or else of the line before. Nothing if the file has no line ends. */
  lineEndingAt(offset: number): string | undefined {
    const next = this.text.indexOf("\n", offset);
    const newline = next < 0 ? this.text.lastIndexOf("\n") : next;
    if (newline < 0) return undefined;
    return this.text[newline - 1] === "\r" ? "\r\n" : "\n";
  }

  /** The new bytes. Splices must be in order and not overlap. Their texts get the file's line endings. */
  splice(splices: Splice[]): Buffer {
    let raw = this.bom;
    let kept = 0;
    for (const { start, end, text } of splices) {
      const ending = text.includes("\n") && this.lineEndingAt(start);
      raw += this.raw.slice(kept, start) + this.toRaw(ending ? text.replace(/\r?\n/g, ending) : text);
      kept = end;
    }
    return this.encode(raw + this.raw.slice(kept));
  }

  private toRaw(text: string): string {
    if (this.encoding !== "windows-1252") return text.toWellFormed();
    return text.replace(/[^\0-\x7f]/gu, (character) => {
      const byte = toWindows1252(character);
      if (byte) return toStray(byte);
      throw new ToolError(`The file is in Latin-1 (Windows-1252), which has no "${character}". Nothing was changed.`);
    });
  }

  private encode(raw: string): Buffer {
    if (this.encoding === "utf-8") return Buffer.from(raw);
    if (this.encoding === "utf-16le") return Buffer.from(raw, "utf16le");
    if (this.encoding === "utf-16be") return Buffer.from(raw, "utf16le").swap16();
    const pieces = raw
      .split(STRAY)
      .map((piece, n) => (n % 2 ? fromStray(piece) : Buffer.from(piece).toString("latin1")));
    return Buffer.from(pieces.join(""), "latin1");
  }
}
