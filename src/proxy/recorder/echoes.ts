const ECHOED = /"(?:instructions": ?(?=")|tools": ?(?=\[))/g;
const STRUCTURE = /["\\[\]]/g;
const MIN_ECHO_LENGTH = 200;

/** The Responses API repeats a request's instructions and tools three times in each reply. This cuts them out. */
export function withoutEchoes<T>(text: string, store: (echo: string) => T): string | (string | T)[] {
  const pieces: (string | T)[] = [];
  let kept = 0;
  ECHOED.lastIndex = 0;
  while (ECHOED.test(text)) {
    const start = ECHOED.lastIndex;
    const end = endOfValue(text, start);
    ECHOED.lastIndex = end;
    if (end - start < MIN_ECHO_LENGTH) continue;
    pieces.push(text.slice(kept, start), store(text.slice(start, end)));
    kept = end;
  }
  return pieces.length > 0 ? [...pieces, text.slice(kept)] : text;
}

/** Where the JSON string or list that starts at `start` ends. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  STRUCTURE.lastIndex = start;
  for (let found = STRUCTURE.exec(text)?.[0]; found; found = STRUCTURE.exec(text)?.[0]) {
    if (found === "\\") STRUCTURE.lastIndex++;
    else if (found === '"') inString = !inString;
    else if (!inString) depth += found === "[" ? 1 : -1;
    if (depth === 0 && !inString) return STRUCTURE.lastIndex;
  }
  return text.length;
}
