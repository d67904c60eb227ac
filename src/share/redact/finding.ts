/** A stretch of a text that must go. */
export interface Finding {
  kind: string;
  start: number;
  end: number;
  /** The value itself, where the text has it quoted, escaped or cut short. */
  secret?: string;
  /** A further line of the secret before it, which is not counted again. */
  continues?: boolean;
  /** Only its look and a word near it speak for it, so any other rule knows better where it starts and ends. */
  isGuess?: boolean;
}

export const HOME = "home";

/** In order, and with those that overlap made one. Of two that start together, the one listed first gives the kind. */
export function merged(findings: Finding[]): Finding[] {
  const apart: Finding[] = [];
  for (const finding of findings.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || finding.start >= last.end) {
      apart.push({ ...finding });
      continue;
    }
    if (last.kind === HOME) last.kind = finding.kind;
    if (finding.end < last.end) continue;
    if (finding.start === last.start) last.secret = (finding.end === last.end && last.secret) || finding.secret;
    else if (finding.end > last.end) last.secret = undefined;
    last.end = finding.end;
  }
  return apart;
}

/** Leaves out the guesses that overlap a surer finding. */
export function surest(findings: Finding[], textLength: number): Finding[] {
  if (!findings.some(({ isGuess }) => isGuess)) return findings;
  const isTaken = new Uint8Array(textLength);
  for (const { start, end, isGuess } of findings) if (!isGuess) isTaken.fill(1, start, end);
  return findings.filter(({ start, end, isGuess }) => !isGuess || !isTaken.subarray(start, end).includes(1));
}

/** Replaces merged findings in a text that comes in pieces. Each mark goes in the piece where its finding starts. */
export function withMarks(pieces: string[], findings: Finding[], marks: string[]): string[] {
  let next = 0;
  let offset = 0;
  return pieces.map((piece) => {
    const end = offset + piece.length;
    let text = "";
    let at = offset;
    for (let finding = findings[next]; finding && finding.start < end; finding = findings[++next]) {
      if (finding.start >= offset) text += piece.slice(at - offset, finding.start - offset) + marks[next];
      at = finding.end;
      if (at > end) break;
    }
    text += piece.slice(at - offset);
    offset = end;
    return text;
  });
}

export function findAll(text: string, pattern: RegExp, kind: string): Finding[] {
  const findings: Finding[] = [];
  for (const { 0: found, index } of text.matchAll(pattern)) {
    if (found) findings.push({ kind, start: index, end: index + found.length });
  }
  return findings;
}
