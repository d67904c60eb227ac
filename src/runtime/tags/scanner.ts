import { CallList } from "./calls.js";
import { Pieces } from "./pieces.js";
import {
  closesFence,
  closingTag,
  endsRun,
  type Fence,
  openingFence,
  openingTag,
  opensRun,
  RUN_CLOSING,
  RUN_OPENING,
  type Tag,
} from "./syntax.js";
import type { ParsedTags, SourceSpan, TagOptions } from "./types.js";

interface Line {
  /** With its line end. */
  text: string;
  start: number;
  /** Without the white space around it. */
  source: string;
}

/** An opening tag, and the text since. */
type Open = { opening: Line; body: Pieces } & ({ kind: "write" | "edit"; tag: Tag } | { kind: "run" });

/** For `TagScanner` and `parseToolTags`. */
export interface ScannerOptions extends TagOptions {
  /** Gets each line that is no part of a tag, a body or a `<run>` block, as soon as that is certain. */
  onProse?(line: string): void;
}

const STRAY = {
  write: "closes nothing. To write a file, put <W:path> alone on a line before the content.",
  edit: "closes nothing. An edit starts with a range, as in <E:path:10-25>, and its body cannot hold an <E:…> line.",
  run: "closes nothing. Put <run> alone on a line before the code.",
};

/** Finds the tags in a reply that arrives in pieces of any size. It reads no line more than twice. */
export class TagScanner {
  private readonly list: CallList;
  private readonly unfinishedLine = new Pieces();
  private offset = 0;
  private fence: Fence | undefined;
  private open: Open | undefined;
  /** A reply may start with `<think>`, where its server does not take the model's thinking out. */
  private part: "start" | "thinking" | "answer" = "start";

  constructor(private readonly options: ScannerOptions = {}) {
    this.list = new CallList(options);
  }

  /** @internal */
  get tagCount(): number {
    return this.list.count;
  }

  /** Takes the next piece of the reply. */
  push(chunk: string): void {
    const whole = chunk.lastIndexOf("\n") + 1;
    if (whole > 0) this.flush(chunk.slice(0, whole));
    if (whole < chunk.length) this.unfinishedLine.add(chunk.slice(whole));
  }

  /** Calls come only now, because the rest of a reply can change what an earlier tag means. */
  end(): ParsedTags {
    this.flush("");
    if (this.open?.kind === "edit") this.takeAsView(this.open);
    const { open } = this;
    if (open) {
      const why =
        open.kind === "run"
          ? "has no </run> line, so neither it nor anything after it was run. Send it again with one."
          : "has no </W> line, so nothing was written and nothing after it was run. Send it again with one.";
      this.list.refuse(open.opening.source, why, { start: spanOf(open.opening).start, end: this.offset });
      this.open = undefined;
    }
    return this.list.parsed;
  }

  private flush(rest: string): void {
    const text = this.unfinishedLine.take() + rest;
    this.scan(text, this.offset);
    this.offset += text.length;
  }

  private scan(lines: string, offset: number): void {
    for (let start = 0; start < lines.length; ) {
      const end = lines.indexOf("\n", start) + 1 || lines.length;
      const text = lines.slice(start, end);
      this.read({ text, start: offset + start, source: text.trim() });
      start = end;
    }
  }

  private read(line: Line): void {
    if (this.part === "start" && line.source) this.part = line.source.startsWith("<think>") ? "thinking" : "answer";
    if (this.part === "thinking") {
      if (line.source.includes("</think>")) this.part = "answer";
      this.options.onProse?.(line.text);
      return;
    }
    if (this.open?.kind === "edit") {
      const next = openingTag(line.source);
      if (typeof next === "object" && next.kind === "edit") this.takeAsView(this.open);
    }
    if (this.open) this.readBody(this.open, line);
    else if (this.fence) {
      if (closesFence(line.text, this.fence)) this.fence = undefined;
      this.options.onProse?.(line.text);
    } else if (!(line.source.startsWith("<") && this.readTag(line))) {
      this.fence = openingFence(line.text);
      this.options.onProse?.(line.start === 0 ? line.text.replace(/^\ufeff/, "") : line.text);
    }
  }

  /** False if the line is prose. */
  private readTag(line: Line): boolean {
    const { source } = line;
    if (opensRun(source)) {
      this.open = { kind: "run", opening: line, body: new Pieces() };
      const start = spanOf(line).start + RUN_OPENING.length;
      const text = line.text.slice(start - line.start);
      if (source.length > RUN_OPENING.length) this.readBody(this.open, { text, start, source: text.trim() });
      return true;
    }

    const tag = openingTag(source);
    if (tag === "crowded") this.list.refuse(source, "was not run: a tag must be alone on its line.", spanOf(line));
    else if (tag?.kind === "write" || (tag?.kind === "edit" && tag.range)) {
      this.open = { kind: tag.kind, tag, opening: line, body: new Pieces() };
    } else if (tag) this.list.add(tag, spanOf(line));
    else {
      const closed = closingTag(source);
      if (closed) this.list.refuse(source, STRAY[closed], spanOf(line));
    }
    return typeof tag === "object";
  }

  private readBody(open: Open, line: Line): void {
    // A block whose code starts on the line of `<run>` may end in the same way.
    const isInline = open.kind === "run" && open.opening.source.length > RUN_OPENING.length;
    if (!(isInline ? endsRun(line.source) : closingTag(line.source) === open.kind)) {
      open.body.add(line.text);
      return;
    }
    this.open = undefined;
    const span = { start: spanOf(open.opening).start, end: spanOf(line).end };
    if (open.kind !== "run") this.list.add(open.tag, span, open.body.take());
    else {
      const lastLine = isInline ? line.text.trimEnd().slice(0, -RUN_CLOSING.length) : "";
      this.list.addRun({ code: open.body.take() + lastLine, span });
    }
  }

  /**
   * An `<E:…>` that is never closed only reads those lines. What was held as its body has no `<E:…>` line, so reading it
   * again cannot lead back here.
   */
  private takeAsView({ tag, opening, body }: Open & { tag: Tag }): void {
    this.open = undefined;
    this.list.add(tag, spanOf(opening));
    this.scan(body.take(), opening.start + opening.text.length);
  }
}

function spanOf({ text, start, source }: Line): SourceSpan {
  const first = start + text.length - text.trimStart().length;
  return { start: first, end: first + source.length };
}

/** All the calls, `<run>` blocks and mistakes in a reply. It runs nothing. */
export function parseToolTags(text: string, options: ScannerOptions = {}): ParsedTags {
  const scanner = new TagScanner(options);
  scanner.push(text);
  return scanner.end();
}

/** A reply without its tags, their bodies and its `<run>` blocks. */
export function proseOf(text: string): string {
  const prose = new Pieces();
  parseToolTags(text, { maxKept: 0, onProse: (line) => prose.add(line) });
  return prose.take().trim();
}
