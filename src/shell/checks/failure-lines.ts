// The few lines of an output that say what failed.
import type { OutputLine } from "./signs.js";

export const MAX_LINES = 5;
/** This many failures get their reason too. */
const EXPLAINED = 2;
const NEARBY_LINES = 30;

/** Passing tests print such lines too, so they prove nothing. */
const REASON =
  /^(?:[\w.]*(?:Error|Exception)\b.*:|(?:[Ee]rror|ERROR|[Ff]atal|panic)(?:\[\w+\])?[:!]|E {2,}|\w+_test\.go:\d+: ?|--> |× |Expected\b|expect\(|thread '.*panicked|npm (?:ERR!|error) )|[Aa]ssertion .*failed| \w+_test\.go:\d+: /;
/** These name a test or a file, though they are printed for warnings too, or look like any list. */
const HEADING = /^(?:at )?\S+:\d+:\d+ (?:lint|assist|parse)\S* .*━|^● (?!Console$)|^\d+\) \S/;
const FILE = /^[\w./\\:@-]+\.\w{1,6}$/;
const TROUBLE =
  /\b(?:error|fail(?:ed|ure)?|denied|not found|no such|cannot|can't|unable|invalid|refused|not permitted)\b/i;
const NEW_TEST = /^=== RUN|^--- PASS|^\(pass\)/;

/** In their order. None if no line stands out. */
export function failureLines(lines: OutputLine[]): string[] {
  const chosen = new Map<string, number>();
  const choose = (at: number | undefined) => {
    const text = lines[at ?? -1]?.text.replace(/\s*[━⎯=_]{4,}\s*/g, " ").trim();
    if (at !== undefined && text && chosen.size < MAX_LINES && !chosen.has(text)) chosen.set(text, at);
  };
  const where = (fits: (line: OutputLine) => unknown) => lines.flatMap((line, at) => (fits(line) ? at : []));

  const sums = where(({ sign }) => sign?.role === "sums");
  const isNaming = ({ sign, text }: OutputLine) => sign?.role === "names" || (sums.length > 0 && HEADING.test(text));
  const names = where(isNaming);
  // A line with a count says the most.
  choose(sums.findLast((at) => /\b[1-9]\d* (?:fail|error|issue|problem)|: [1-9]/i.test(lines[at]?.text ?? "")));
  for (const [count, at] of names.entries()) {
    // ESLint prints a file's name once, above its findings.
    if (/^\d+:\d+ /.test(lines[at]?.text ?? "")) choose(nearby(lines, at, -1, ({ text }) => FILE.test(text)));
    choose(at);
    if (count < EXPLAINED) choose(reasonFor(lines, at, isNaming));
  }
  if (names.length === 0) {
    const reasons = where(({ sign, text }) => !sign && REASON.test(text));
    // What passing tests logged comes first, and a traceback ends with its error.
    const likeliest =
      reasons.length > 0 ? reasons.slice(-3) : where(({ sign, text }) => !sign && TROUBLE.test(text)).slice(0, 3);
    for (const at of [...likeliest, ...sums]) choose(at);
  }
  return [...chosen].sort(([, a], [, b]) => a - b).map(([text]) => text);
}

/** Most runners print it after the name. Bun and `go test -v` print it before. */
function reasonFor(lines: OutputLine[], at: number, isNaming: (line: OutputLine) => boolean): number | undefined {
  const isReason = ({ sign, text }: OutputLine) => !sign && REASON.test(text);
  const isOther = (line: OutputLine) => isNaming(line) || line.sign !== undefined || NEW_TEST.test(line.text);
  const name = lines[at]?.text ?? "";
  if (name.startsWith("(fail)")) return nearby(lines, at, -1, isReason, isOther);
  const after = nearby(lines, at, 1, isReason, isOther);
  if (after !== undefined || !name.startsWith("--- FAIL")) return after;
  let first: number | undefined;
  for (let next: number | undefined = at; next !== undefined; next = nearby(lines, next, -1, isReason, isOther))
    first = next;
  return first;
}

type Test = (line: OutputLine) => boolean;

function nearby(lines: OutputLine[], from: number, step: 1 | -1, fits: Test, stops?: Test): number | undefined {
  for (let at = from + step; Math.abs(at - from) <= NEARBY_LINES; at += step) {
    const line = lines[at];
    if (!line || stops?.(line)) break;
    if (fits(line)) return at;
  }
  return undefined;
}
