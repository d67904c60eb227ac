import { type Command, forEachChild, type ParsedScript, type SyntaxNode, type Word } from "unbash";
import type { UncheckedPart } from "./parts.js";
import { PLAIN_WORD } from "./words.js";

// Syntax that we can follow, but about which Claude Code asks whatever the rules for single commands say.

const CONSTRUCTS: Partial<Record<SyntaxNode["type"], string>> = {
  Subshell: "a subshell",
  BraceGroup: "a group in braces",
  Case: "a case statement",
  While: "a while or until loop",
  Select: "a select loop",
  Function: "a function",
  ArithmeticFor: "a counting loop",
  ArithmeticCommand: "an arithmetic command",
  Redirected: "a redirected loop or group",
};
/** Without one of these, a script holds none of that syntax. */
const SIGNS = /[$`{(<>\\#]|(?<!&)&(?!&)|\s=|\b(?:case|select|time|while|until)\b|[^ -~\n]/;
const ODD_SPACE = /\\[ \t]|[^\s\\]\\\n|[^\P{Cc}\t\n]|[^\P{Z} ]|[\u200b\ufeff]/u;
const QUOTED_TEXT = /^"\$\(cat <<-?\s*(['"])(\w+)\1\n(?:(?!\s*\2\b).*\n)*\2\n\s*\)"$/;
const KNOWN_VARIABLE = /^\$(?:HOME|PWD|USER|\?)$/;

export const AN_EXPANSION = "an expansion";

type Found = Pick<UncheckedPart, "what" | "passesBy">;

export function uncheckedIn(script: ParsedScript, text: string): UncheckedPart[] {
  if (!SIGNS.test(text)) return [];
  const found: Found[] = ODD_SPACE.test(text) ? [{ what: "an escaped or unusual space", passesBy: "exact" }] : [];
  const note = (what: string | undefined, passesBy: Found["passesBy"]) => what && found.push({ what, passesBy });

  const visit = (node: SyntaxNode, parent?: SyntaxNode): void => {
    note(CONSTRUCTS[node.type], "blanket");
    if (node.type === "Statement" && node.background) note("a command in the background", "bypass");
    if (node.type === "Time" && node.posix) note("time with a flag", "blanket");
    if (node.type === "Command") note(inCommand(node, parent, text), "blanket");
    if (node.type === "Word") {
      if (PLAIN_WORD.test(node.text) && !/^=\w/.test(node.text)) return;
      const isMessage = parent?.type === "Command" && /^(?:git|gh)$/.test(parent.name?.text ?? "");
      if (isMessage && QUOTED_TEXT.test(node.text)) return;
      note(inWord(node, parent?.type === "Assignment" || parent?.type === "For"), "exact");
    }
    forEachChild(node, (child) => visit(child, node));
  };
  visit(script as SyntaxNode);
  const hardest = (["bypass", "blanket", "exact"] as const).flatMap((by) =>
    found.filter(({ passesBy }) => passesBy === by),
  );
  return hardest.slice(0, 1).map((each) => ({ type: "unchecked", subject: text, ...each }));
}

function inCommand({ name, args, redirects }: Command, parent: SyntaxNode | undefined, text: string) {
  for (const redirect of redirects) {
    if (!name) return "a redirect without a command";
    if (args.some(({ pos }) => pos > redirect.pos)) return "words after a redirect";
    if (redirect.type === "Redirect" && redirect.target?.text.endsWith("-")) return "a closed descriptor";
    if (redirect.type !== "HereDoc") continue;
    if (!redirect.delimiter?.quoted) return "a here-document with an unquoted end marker";
    const isInList = parent?.type === "AndOr" || parent?.type === "Pipeline";
    if (!/^[ \t]*\n/.test(text.slice(redirect.delimiter.end)) || (isInList && redirects.length > 1)) {
      return "a here-document with more on its line";
    }
  }
  return undefined;
}

/** `isStored` is for the value of a variable, which no program gets yet. */
function inWord({ text, value, parts = [] }: Word, isStored: boolean): string | undefined {
  if (/\n\s*#/.test(value)) return "a quoted line that starts with #";
  if (/^=\w/.test(text)) return "a word that starts with =";
  if (!/^(?:'[^']*'|"(?:\\.|[^"\\])*")$/s.test(text) && /\{.*(?:,|\.\.)/s.test(text)) return "braces that may expand";
  for (const part of parts) {
    if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "Glob") continue;
    if (/^(?:"?\$HOME"?|\$\(\([\d\s+*/%-]+\)\))$/.test(part.text)) continue;
    if (part.type === "CommandExpansion" && isStored) continue;
    if (part.type !== "DoubleQuoted") return AN_EXPANSION;
    const expansions = part.parts.filter(({ type }) => type !== "Literal");
    if (expansions.length === 0) continue;
    const areKnown = expansions.every(({ type, text }) => type === "CommandExpansion" || KNOWN_VARIABLE.test(text));
    const couldBeAnything = expansions.length === part.parts.length || value.startsWith("-");
    if (!areKnown || (couldBeAnything && !isStored)) return AN_EXPANSION;
  }
  return undefined;
}
