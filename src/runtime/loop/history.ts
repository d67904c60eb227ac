import { stringify } from "../../text/json.js";
import { asFields, asFieldsList, asList, asText, type Fields } from "../../transcript/values.js";
import type { ToolResult, ToolUse } from "../tools/messages.js";
import type { Preamble, ToolSpec } from "./providers/provider.js";

export const DROPPED = "[This output was dropped to make room in the context. If you need it, ask again for less.]";

/** A reply of the model, with the results of its calls. */
export interface Step {
  id: string;
  verbatim: Fields;
  calls: ToolUse[];
  /** What was wrong with its tags. */
  notes: string[];
  results: Map<string, ToolResult>;
  /** Why its thinking may not go back: something before it has changed, or the server has refused it. */
  thinking?: "unbound" | "refused";
}

/** The user's words, or ours. */
interface Said {
  text: string;
  /** It tells of a change to the instructions. */
  isUpdate?: boolean;
}

type Entry = Said | Step;

export const isStep = (entry: Entry): entry is Step => "verbatim" in entry;
const isUpdate = (entry: Entry) => !isStep(entry) && entry.isUpdate === true;

/** What the model is to be sent, as a function of the log's records. So resuming is only reading the log again. */
export class History {
  entries: Entry[] = [];
  /** Unknown for a subagent, whose own never changes, and for a log that does not hold its tools. */
  preamble: Preamble | undefined;
  /** Of each section of the instructions, as the model was last told them. */
  digests: Fields = {};

  /** The entries as they were before the prompts that have no reply yet. */
  private beforePrompts: Entry[] | undefined;

  get steps(): Step[] {
    return this.entries.filter(isStep);
  }

  get hasUpdates(): boolean {
    return this.entries.some(isUpdate);
  }

  /** The calls of the last step that have no result. */
  get openCalls(): ToolUse[] {
    const step = this.steps.at(-1);
    return step?.calls.filter(({ id }) => !step.results.has(id)) ?? [];
  }

  apply(record: Fields): void {
    if (record.isVisibleInTranscriptOnly) return;
    const { content } = asFields(record.message);
    if (record.type === "assistant") this.addStep(record);
    else if (record.type === "user" && record.digests) this.addUpdate(asText(content) ?? "", record);
    else if (record.type === "user" && typeof content === "string") this.addPrompt(content);
    else if (record.type === "user") this.addResults(asFieldsList(content));
    else if (record.subtype === "microcompact_boundary") this.dropOutputs(asFields(record.microcompactMetadata));
    else if (record.subtype === "compact_boundary") this.dropSteps(asFields(record.compactMetadata));
    else if (record.withdrawsPrompt) this.entries = this.beforePrompts?.slice() ?? this.entries;
    else if (record.dropsThinking) this.changeForGood((entries) => entries.map(marked("refused")));
    else if (record.subtype === "informational" && !record.level) this.restate(record);
  }

  /** A change that stays even if the latest prompt is taken back. */
  private changeForGood(change: (entries: Entry[]) => Entry[]): void {
    this.entries = change(this.entries);
    this.beforePrompts &&= change(this.beforePrompts);
  }

  private restate({ content, offeredTools, digests }: Fields): void {
    const tools = asFieldsList(offeredTools) as unknown as ToolSpec[];
    const preamble = offeredTools ? { system: asText(content) ?? "", tools } : undefined;
    // Instructions that were changed and changed back leave all before the first update as it was.
    const isSame = preamble !== undefined && stringify(preamble) === stringify(this.preamble ?? null);
    this.preamble = preamble;
    this.digests = asFields(digests);
    this.changeForGood((entries) =>
      (isSame ? unboundAfter(entries, isUpdate) : entries.map(marked("unbound"))).filter((entry) => !isUpdate(entry)),
    );
  }

  private addUpdate(text: string, { digests }: Fields): void {
    this.digests = asFields(digests);
    this.changeForGood((entries) => [...entries, { text, isUpdate: true }]);
  }

  private addPrompt(text: string): void {
    this.beforePrompts ??= [...this.entries];
    this.entries.push({ text });
  }

  private addStep(record: Fields): void {
    this.beforePrompts = undefined;
    const { content } = asFields(record.message);
    this.entries.push({
      id: asText(record.uuid) ?? "",
      verbatim: asFields(record.providerMessage ?? { role: "assistant", content }),
      calls: callsIn(asFieldsList(content)),
      notes: asList(record.notes).flatMap((note) => asText(note) ?? []),
      results: new Map(),
    });
  }

  private addResults(results: Fields[]): void {
    const step = this.entries.findLast(isStep);
    for (const result of results as unknown as ToolResult[]) step?.results.set(result.tool_use_id, result);
  }

  private dropOutputs({ compactedToolIds }: Fields): void {
    const ids = new Set(asList(compactedToolIds));
    const kept = ([id, result]: [string, ToolResult]) =>
      [id, ids.has(id) ? { ...result, content: DROPPED } : result] as const;
    const isChanged = (entry: Entry): entry is Step => isStep(entry) && entry.calls.some(({ id }) => ids.has(id));
    this.entries = unboundAfter(this.entries, isChanged).map((entry) =>
      isChanged(entry) ? { ...entry, results: new Map([...entry.results].map(kept)) } : entry,
    );
  }

  private dropSteps({ droppedReplies }: Fields): void {
    const ids = new Set(asList(droppedReplies));
    const isDropped = (entry: Entry) => isStep(entry) && ids.has(entry.id);
    this.entries = unboundAfter(this.entries, isDropped).filter((entry) => !isDropped(entry));
  }
}

function marked(thinking: Step["thinking"]): (entry: Entry) => Entry {
  return (entry) => (isStep(entry) && entry.thinking !== "refused" ? { ...entry, thinking } : entry);
}

/** The thinking up to the first change stays valid, and with it the cache. */
function unboundAfter(entries: Entry[], isChanged: (entry: Entry) => boolean): Entry[] {
  const kept = entries.findIndex(isChanged) + 1 || entries.length;
  return [...entries.slice(0, kept), ...entries.slice(kept).map(marked("unbound"))];
}

export function callsIn(content: Fields[]): ToolUse[] {
  const uses = content.filter(({ type }) => type === "tool_use");
  return uses.map(({ id, name, input }) => ({ id: asText(id) ?? "", name: asText(name) ?? "", input }));
}
