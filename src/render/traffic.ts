import { wholeText } from "../text/excerpt.js";
import { formatCount, formatElapsed, plural } from "../text/format.js";
import { oneLine } from "../text/sanitize.js";
import { truncate } from "../text/truncate.js";
import type {
  BudgetBlock,
  HeadersBlock,
  PromptSection,
  RequestBlock,
  SystemPromptBlock,
  ToolListBlock,
} from "../transcript/blocks.js";
import { aside } from "./aside.js";
import { drawPatch } from "./diff.js";
import type { RenderOptions } from "./options.js";
import { indent, marked, type Paragraph, paragraph, span } from "./paragraph.js";

const MAX_NAMES = 12;
const MAX_DIFF_LINES = 12;

export function drawSystemPrompt({ sections, removed }: SystemPromptBlock, options: RenderOptions): Paragraph[] {
  const tags = sections.map(({ tag }) => tag).join(", ") || "none";
  const heading = aside(`System prompt: ${tags}${removed?.length ? ` (removed: ${removed.join(", ")})` : ""}`);
  return [
    heading,
    ...indent(
      sections.flatMap((section) => drawSection(section, options)),
      2,
    ),
  ];
}

function drawSection({ tag, text, replaces, diff }: PromptSection, { tools }: RenderOptions): Paragraph[] {
  if (replaces && diff !== undefined) {
    const changed = diff.split("\n").filter((line) => /^[-+]/.test(line));
    const more = changed.length > MAX_DIFF_LINES ? [` … +${plural(changed.length - MAX_DIFF_LINES, "line")}`] : [];
    const brief = [...changed.slice(0, MAX_DIFF_LINES).map((line) => truncate(line, 200)), ...more].join("\n");
    return [
      paragraph(`${tag}, changed from ${replaces}:`, "dim"),
      ...indent(drawPatch(tools === "full" ? diff : brief), 2),
    ];
  }
  if (text === undefined) return [];
  if (tools === "full")
    return [paragraph(`${tag}:`, "dim"), { ...paragraph(wholeText(text), "plain", 2), overflow: "wrap" }];
  const opening = truncate(oneLine(text.slice(0, 400)), 80);
  return [{ ...paragraph(`${tag} (${plural(text.length, "character")}): ${opening}`, "dim"), overflow: "cut" }];
}

export function drawToolList(block: ToolListBlock, { tools }: RenderOptions): Paragraph[] {
  return (["added", "removed", "changed"] as const).flatMap((change) => {
    const names = block[change];
    const shown =
      tools === "full" || names.length <= MAX_NAMES
        ? names
        : [...names.slice(0, MAX_NAMES), `and ${names.length - MAX_NAMES} more`];
    return names.length > 0 ? aside(`Tools ${change}: ${oneLine(shown.join(", "))}`) : [];
  });
}

export function drawRequest(block: RequestBlock, { tools }: RenderOptions): Paragraph[] {
  const { method = "", url = "", model, status, firstTokenMs, durationMs, retries, cut } = block;
  const facts = [
    `${method} ${tools === "full" ? url : url.replace(/^\w+:\/\/[^/]*|\?.*/g, "")}`.trim(),
    status,
    model,
    retries && `retry ${retries}`,
    firstTokenMs !== undefined && `first token ${formatElapsed(firstTokenMs)}`,
    durationMs !== undefined && `${formatElapsed(durationMs)} in all`,
    cut && `cut: ${cut}`,
  ];
  return [aside(oneLine(facts.filter(Boolean).join(" · ")), cut || (status ?? 0) >= 400 ? "warning" : "dim")];
}

export function drawBudget({ estimated, inputTokens }: BudgetBlock): Paragraph[] {
  const parts = Object.entries(estimated).map(([name, tokens]) => `${name} ~${formatCount(tokens)}`);
  const total = inputTokens === undefined ? "Input" : `Input ${plural(inputTokens, "token")}`;
  return [aside(`${total}, estimated: ${parts.join(", ")}`)];
}

export function drawHeaders({ request, response }: HeadersBlock, { tools }: RenderOptions): Paragraph[] {
  const heading = aside(`Headers: ${request.length} sent, ${response.length} received`);
  const list = (mark: string, headers: HeadersBlock["request"]) =>
    headers.map(([name, value]) => marked(span(mark, "dim"), oneLine(`${name}: ${value}`), "dim", "wrap", 2));
  return tools === "full" ? [heading, ...list("> ", request), ...list("< ", response)] : [heading];
}
