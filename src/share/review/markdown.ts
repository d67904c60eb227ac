// A comment for a pull request. All text from a log is in code spans, where no mention, reference or markup acts.
import type { Part, Row, WordedReview } from "../../history/review/wording.js";
import { plainLine } from "../markdown/escape.js";

/** GitHub refuses a comment of over 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_DETAILS = 5;
/** A longer list is folded. */
const OPEN_ROWS = 8;

export function reviewMarkdown({ title, summary, parts }: WordedReview): string {
  for (let rows = 200; ; rows >>= 1) {
    const text = [`## Review of ${code(title)}`, plainLine(summary), ...parts.map((part) => section(part, rows))].join(
      "\n\n",
    );
    if (text.length <= MAX_CHARACTERS) return `${text}\n`;
  }
}

function section({ key, title, summary, rows }: Part, most: number): string {
  const list = (some: Row[]) => some.map((row) => item(row, "")).join("\n");
  const open = key === "findings" ? most : Math.min(most, OPEN_ROWS);
  const folded = rows.slice(open, most);
  return [
    `**${title}:** ${plainLine(summary)}`,
    list(rows.slice(0, open)),
    folded.length > 0 && `<details><summary>${folded.length} more</summary>\n\n${list(folded)}\n\n</details>`,
    rows.length > most && `${rows.length - most} more are left out.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function item({ lead, quote, tail, place, details }: Row, indent: string): string {
  const where =
    place &&
    !indent &&
    code([place.shortId, place.turn && `turn ${place.turn}`, place.blockId].filter(Boolean).join(" "));
  const notes = [tail && plainLine(tail), where].filter(Boolean).join(", ");
  const head = [lead && lead !== "-" && `${plainLine(lead.replace(/^! /, "⚠ "))}:`, code(quote), notes && `(${notes})`];
  const more = details.length > MAX_DETAILS ? [`  - and ${details.length - MAX_DETAILS} more`] : [];
  return [
    `${indent}- ${head.filter(Boolean).join(" ")}`,
    ...details.slice(0, MAX_DETAILS).map((each) => item(each, "  ")),
    ...more,
  ].join("\n");
}

/** A code span. The text must be one line already, without control characters. */
function code(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : text && fence + text + fence;
}
