import type { CommandArgument, WordPart } from "unbash";
import { escapeGlob } from "../glob.js";

/** An argument, as far as it is known before the script runs. */
export interface Word {
  /** As written. */
  text: string;
  /** Without quotes, and with the home folder filled in. */
  value: string;
  /** Set unless the value is certain: a pattern for all that it could become. */
  glob?: string;
  /** It depends on a variable or a command's output, so it could be several words, or a flag. */
  isComputed?: boolean;
  usesHome?: boolean;
  /** For a computed word such as `"$PWD/a"`: all the paths that it can stand for, if the script only reads. */
  paths?: readonly Word[];
  /** A process substitution, whose commands are judged by themselves. */
  isPipe?: boolean;
}

/** A word that the shell takes as it stands. */
export const PLAIN_WORD = /^[\w./:=,+%@-]+$/;
const MAX_ALTERNATIVES = 64;
const PLAIN_BRACES = /^\{[\w./@+=:-]*(?:,[\w./@+=:-]*)+\}$/;

export const literal = (value: string): Word => ({ text: value, value });
export const computed = (text: string): Word => ({ text, value: text, glob: "*", isComputed: true });
export const isCertain = (word: Word): boolean => word.glob === undefined;

/** One word, or several where braces multiply it. */
export function expandWord(node: CommandArgument, home: string): Word[] {
  const { text } = node;
  if (node.type === "Assignment") {
    const { value } = node;
    const isPlain = value.type === "Word" && !value.parts && !node.index;
    return [isPlain ? { text, value: `${node.name}=${value.value}` } : computed(text)];
  }
  if (PLAIN_WORD.test(text)) return [{ text, value: text }];
  if (!node.parts && !text.startsWith("~")) return [{ text, value: node.value }];
  const parts = node.parts ?? [literalPart(node.value)];
  if (parts.length === 1 && parts[0]?.type === "ProcessSubstitution") return [{ text, value: text, isPipe: true }];

  if (!parts.some(({ type }) => type === "BraceExpansion")) return [joinParts(text, parts, home)];

  let alternatives: WordPart[][] = [[]];
  for (const part of parts) {
    const isList = part.type === "BraceExpansion" && PLAIN_BRACES.test(part.text);
    const choices = isList ? part.text.slice(1, -1).split(",").map(literalPart) : [part];
    alternatives = alternatives.flatMap((before) => choices.map((choice) => [...before, choice]));
    if (alternatives.length > MAX_ALTERNATIVES) return [computed(text)];
  }
  if (alternatives.length === 1) return [joinParts(text, parts, home)];
  return alternatives
    .map((chosen) => joinParts(chosen.map((part) => part.text).join(""), chosen, home))
    .filter((word) => word.text !== "");
}

const literalPart = (value: string): WordPart => ({ type: "Literal", text: value, value, pos: 0, end: 0 });

function joinParts(text: string, parts: readonly WordPart[], home: string): Word {
  let value = "";
  let glob = "";
  let isGlob = false;
  let isComputed = false;
  let usesHome = false;
  const addText = (piece: string) => {
    value += piece;
    glob += escapeGlob(piece);
  };
  const add = (part: WordPart) => {
    if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") {
      addText(part.value);
    } else if (part.type === "DoubleQuoted") {
      part.parts.forEach(add);
    } else if (part.type === "Glob" && !/[$`'"/]/.test(part.text)) {
      value += part.text;
      glob += part.kind === "bracket" ? "[?]" : part.text;
      isGlob = true;
    } else if (/^\$(?:HOME|\{HOME\})$/.test(part.text) && !/[\s*?[]/.test(home)) {
      addText(home);
      usesHome = true;
    } else {
      value += part.text;
      glob += "*";
      isComputed = true;
    }
  };
  parts.forEach(add);

  // The shell cuts a word at a NUL, and `~user` or `~-` could be anywhere.
  if (value.includes("\0") || /^~[^/]/.test(text)) return computed(text);
  if (text.startsWith("~")) {
    value = home + value.slice(1);
    glob = escapeGlob(home) + glob.slice(1);
    usesHome = true;
  }
  return { text, value, glob: isGlob || isComputed ? glob : undefined, isComputed, usesHome };
}
