// The placeholders that take the place of secrets.
import { entryOf } from "../../text/groups.js";
import type { Finding } from "./finding.js";
import { matchesIn } from "./lines.js";

const MARK = /\[redacted:[a-z][a-z-]{0,30}\d{0,9}\]/g;

export interface Mark {
  kind: string;
  text: string;
}

/** Gives each secret a placeholder of its own. Its number says only how many of its kind were met before it. */
export class Marks {
  private readonly given = new Map<string, Mark>();
  private readonly numbers = new Map<string, number>();
  private readonly taken = new Set<string>();

  of(secret: string, kind: string): Mark {
    // JSON within JSON has the same secret with more backslashes.
    return entryOf(
      this.given,
      secret.replace(/\\+(["/]?)/g, (_, next) => next || "\\"),
      () => {
        for (let number = (this.numbers.get(kind) ?? 0) + 1; ; number++) {
          const text = `[redacted:${kind}${number > 1 ? `-${number}` : ""}]`;
          if (this.taken.has(text)) continue;
          this.numbers.set(kind, number);
          return { kind, text };
        }
      },
    );
  }

  /** The placeholders that a text has already stand for other secrets. */
  reserve(text: string): undefined {
    for (const [mark] of text.includes("[redacted:") ? matchesIn(text, MARK) : []) this.taken.add(mark);
  }
}

/** Leaves out what was found in or around a placeholder, so that a second redaction changes nothing. */
export function apartFromMarks(text: string, findings: Finding[], keepsRest = false): Finding[] {
  const marks = findings.length > 0 ? matchesIn(text, MARK) : [];
  if (marks.length === 0) return findings;
  const isMarked = new Uint8Array(text.length);
  for (const { 0: mark, index } of marks) isMarked.fill(1, index, index + mark.length);
  return findings.flatMap((finding) => {
    const covered = isMarked.subarray(finding.start, finding.end);
    if (!covered.includes(1)) return [finding];
    const rest: Finding[] = [];
    for (let at = keepsRest ? covered.indexOf(0) : -1; at >= 0; ) {
      const mark = covered.indexOf(1, at);
      const end = mark < 0 ? covered.length : mark;
      rest.push({ kind: finding.kind, start: finding.start + at, end: finding.start + end });
      at = covered.indexOf(0, end);
    }
    return rest;
  });
}
