import { formatCount, plural } from "../../text/format.js";
import type { Block } from "../../transcript/blocks.js";
import { titleOfBlocks } from "../../transcript/title.js";
import { inputOf, type ResponseUsage } from "../../transcript/usage.js";
import type { Exported } from "../exported.js";
import { blockMarkdown } from "./blocks.js";
import { plainLine } from "./escape.js";

/** Subagents that are nested more deeply stand beside their parents. */
const MAX_DEPTH = 8;

interface Branch {
  block: Block;
  depth: number;
  children: Branch[];
}

/** A page for GitHub: a heading for each turn, and each call folded, with its subagent inside. */
export function* markdownText(exported: Exported): Generator<string> {
  yield heading(exported);
  let turn = 0;
  for (const branch of treeOf(exported.blocks)) {
    if (branch.block.turn > turn) {
      turn = branch.block.turn;
      yield `\n## Turn ${turn}\n`;
    }
    const markdown = branchMarkdown(branch);
    if (markdown) yield `\n${markdown}\n`;
  }
}

function heading({ session, blocks, usage }: Exported): string {
  const start = new Date(blocks.find(({ time }) => time)?.time ?? "");
  const calls = blocks.filter(({ kind }) => kind === "tool_call").length;
  const facts = {
    Agent: [session.agent, session.version].filter(Boolean).join(" "),
    Models: [...new Set(usage.flatMap(({ model }) => model ?? []))].join(", "),
    Folder: session.cwd,
    Session: session.id,
    Started: Number.isNaN(start.getTime()) ? undefined : `${start.toISOString().slice(0, 16).replace("T", " ")} UTC`,
    Length: `${plural(new Set(blocks.map(({ turn }) => turn)).size, "turn")}, ${plural(calls, "call")}`,
    Tokens: usage.length > 0 ? tokensText(usage) : undefined,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `- **${name}:** ${plainLine(value)}\n` : []));
  return `# ${plainLine(titleOfBlocks(session, blocks) || "Session")}\n\n${lines.join("")}`;
}

function tokensText(usage: ResponseUsage[]): string {
  const withInput = usage.filter(({ lacksInput }) => !lacksInput);
  const input = `${formatCount(withInput.reduce((sum, each) => sum + inputOf(each), 0))} in`;
  const output = `${formatCount(usage.reduce((sum, each) => sum + each.outputTokens, 0))} out`;
  if (withInput.length === 0) return output;
  return `${withInput.length < usage.length ? "at least " : ""}${input}, ${output}`;
}

function treeOf(blocks: Block[]): Branch[] {
  const roots: Branch[] = [];
  const parents = new Map<string | undefined, Branch>();
  for (const block of blocks) {
    const parent = parents.get(block.parentId);
    const branch = { block, depth: (parent?.depth ?? 0) + 1, children: [] };
    (parent?.children ?? roots).push(branch);
    parents.set(block.id, parent && branch.depth > MAX_DEPTH ? parent : branch);
  }
  return roots;
}

function branchMarkdown({ block, children }: Branch): string {
  return blockMarkdown(block, children.map(branchMarkdown));
}
