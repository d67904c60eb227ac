/** `JSON.stringify` for parsed data, also where it is nested too deeply for the call stack. */
export function stringify(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, undefined, indent) ?? "null";
  } catch {
    return stringifyWithoutRecursion(value);
  }
}

/** One line of JSON Lines. JSON allows control characters that terminals obey; here they are escaped too. */
export function jsonLine(value: unknown): string {
  const toEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${stringify(value).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, toEscape)}\n`;
}

function stringifyWithoutRecursion(root: unknown): string {
  let json = "";
  const todo: (string | { value: unknown })[] = [{ value: root }];
  for (let next = todo.pop(); next !== undefined; next = todo.pop()) {
    if (typeof next === "string") {
      json += next;
    } else if (typeof next.value !== "object" || next.value === null) {
      json += JSON.stringify(next.value);
    } else {
      const isArray = Array.isArray(next.value);
      const members = Object.entries(next.value).filter(([, value]) => value !== undefined);
      json += isArray ? "[" : "{";
      todo.push(isArray ? "]" : "}");
      for (const [position, [key, value]] of [...members.entries()].reverse()) {
        todo.push({ value }, (position > 0 ? "," : "") + (isArray ? "" : `${JSON.stringify(key)}:`));
      }
    }
  }
  return json;
}
