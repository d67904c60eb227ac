import { hunkText, NumberedHunks } from "../shared/hunks.js";

/** `+12 text`, or `+12|text` in oh-my-pi. An added line has its new number, and any other its old one. */
const ROW = /^([ +-]) *(\d+)(?:[ |]|$)/;
const GAP = /^\s*(\.\.\.|…|@@.*)?$/;

interface Row {
  sign: string;
  number: number;
  text: string;
  followsGap: boolean;
}

function rowsOf(diff: string): Row[] | undefined {
  const rows: Row[] = [];
  let followsGap = false;
  for (const line of diff.split("\n")) {
    const [prefix, sign = "", number] = ROW.exec(line) ?? [];
    if (prefix) rows.push({ sign, number: Number(number), text: line.slice(prefix.length), followsGap });
    else if (!GAP.test(line)) return undefined;
    followsGap = !prefix;
  }
  return rows;
}

/** Early versions do not count the lines of a gap until the next change, so the lines before it are placed by that. */
function renumberLeadIn(rows: Row[], start: number, diff: NumberedHunks): void {
  let end = start + 1;
  const goesOn = (at: number) => rows[at]?.followsGap === false;
  while (goesOn(end) && rows[end]?.sign === " " && rows[end]?.number === (rows[end - 1]?.number ?? 0) + 1) end++;
  const change = rows[end];
  if (!change || !goesOn(end) || change.sign === " ") return;
  for (const [at, row] of rows.slice(start, end).entries())
    row.number = diff.oldLineOf(change.sign, change.number) - (end - start) + at;
}

/** The hunks of a unified diff, from the diff that pi shows. Nothing if its numbers do not add up. */
export function hunksFromNumbered(shown: string): string | undefined {
  const rows = rowsOf(shown) ?? [];
  const diff = new NumberedHunks();
  for (const [at, row] of rows.entries()) {
    if (row.followsGap && row.sign === " ") renumberLeadIn(rows, at, diff);
    if (diff.oldLineOf(row.sign, row.number) < diff.nextOldLine) return undefined;
    diff.add(row.sign, row.number, row.text);
  }
  const changing = diff.hunks.filter(({ rows }) => rows.some((row) => !row.startsWith(" ")));
  return changing.map(hunkText).join("") || undefined;
}
