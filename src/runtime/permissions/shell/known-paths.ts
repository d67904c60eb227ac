import type { Scope } from "./scope.js";
import { literal, type Word } from "./words.js";

/** `"$name"`, `"${name}/rest"` or `"$name"/rest`. The quotes keep it one word. */
const QUOTED_VARIABLE = /^"\$(?:(\w+)|\{(\w+)\})(?:(\/[\w./@+-]*)?"|"(\/[\w./@+-]*))$/;

/** Adds its `paths` to a word that starts from the shell's folder or from a loop's variable. */
export function withKnownPaths(word: Word, { loops }: Scope): Word {
  const match = word.isComputed && QUOTED_VARIABLE.exec(word.text);
  if (!match) return word;
  const name = match[1] ?? match[2] ?? "";
  const rest = match[3] ?? match[4] ?? "";
  const starts = name === "PWD" ? [literal(".")] : loops?.get(name);
  const paths = starts?.map((start) => ({
    ...start,
    value: start.value + rest,
    glob: start.glob && start.glob + rest,
  }));
  return { ...word, paths };
}

/** The loops of a scope, with one more. Its words count only if they are known, and none is a flag. */
export function withLoop({ loops }: Scope, name: string, words: readonly Word[]): Scope["loops"] {
  const all = new Map(loops);
  const areKnown =
    words.length > 0 && words.every(({ value, isComputed, isPipe }) => !isComputed && !isPipe && /^[^-]/.test(value));
  // The shell sets `_` itself.
  if (areKnown && name !== "_") all.set(name, words);
  else all.delete(name);
  return all;
}
