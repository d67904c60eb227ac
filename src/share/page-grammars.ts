// The grammars are over a quarter of the page's script, and a session is written in few of their languages.
import type { SessionReport } from "../insights/session-report.js";
import { drawCall } from "../render/call.js";
import { grammarOf } from "../render/highlight.js";
import { callLabel, presenterOf } from "../render/presenters/table.js";
import type { Block } from "../transcript/blocks.js";
import { LEFT_OUT } from "./filters.js";

const FENCE = /(?:```|~~~)[ \t]*([^\s`~]{1,80})/g;

/** The grammars that the page may colour this session with. Code whose grammar is missing is drawn plain. */
export function grammarsFor(blocks: Block[], { files }: SessionReport): Set<string> {
  const syntaxes = [...files.map(({ path }) => path), ...blocks.flatMap(syntaxesIn)];
  return new Set(syntaxes.flatMap((syntax) => grammarOf(syntax) ?? []));
}

function syntaxesIn(block: Block): (string | undefined)[] {
  if (block.kind !== "tool_call") return "text" in block ? fencesIn(block.text) : [];
  // A presenter must not be given a call whose input is gone.
  if (block.result === LEFT_OUT) return [];
  const drawn = drawCall(block, { tools: "full" });
  return [
    callLabel(block),
    presenterOf(block)?.returns,
    block.changes?.[0]?.path,
    ...drawn.flatMap(({ syntax, spans }) => [syntax, ...spans.flatMap(({ text }) => fencesIn(text))]),
  ];
}

const fencesIn = (text = "") => [...text.matchAll(FENCE)].map(([, language]) => language);
