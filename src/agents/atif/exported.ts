// What `export --format atif` writes. Each block has in `extra.toolreel` whatever ATIF has no field for.
import { asFields, asFieldsList, asNumber, asText, type Fields } from "../../transcript/values.js";
import { emitBlock, emitUsage, hasKnownKind } from "../shared/exported-blocks.js";
import type { Reader, ReaderContext } from "../shared/format.js";
import { CALL_STATUSES, SESSION, shaped } from "../shared/shapes.js";
import { checkKnown } from "../shared/unknown-values.js";
import { stepTokens } from "./metrics.js";

/** Between the texts of one response. */
const SEPARATOR = "\n\n";

/** A block, or usage, which comes after the block that has its index. */
interface Entry {
  index: number;
  block?: Fields;
  usage?: Fields;
  step?: Fields;
}

const ownIn = (holder: Fields) => asFields(asFields(holder.extra).toolreel);
const fieldOf = ({ kind }: Fields) => (kind === "thinking" ? "reasoning_content" : "message");
const indexOf = ({ index }: Fields) => asNumber(index) ?? 0;

export function createReader({ emit, unknown, attribute }: ReaderContext): Reader {
  return {
    read(record) {
      if (!Array.isArray(record.steps)) return unknown(record.type);
      emit({ type: "session", info: shaped(asFields(ownIn(record).session), SESSION) });
      for (const { block, usage, step } of entriesIn(record, unknown)) {
        attribute?.(step);
        if (block?.kind === "tool_call") checkKnown({ unknown }, "status", block.status, CALL_STATUSES);
        if (usage) emitUsage(usage, emit);
        else if (block && hasKnownKind(block)) emitBlock(block, emit);
        else unknown(block?.kind);
      }
    },
  };
}

/** In the order of the transcript, in which subagents' blocks stand among the others. */
function entriesIn(root: Fields, unknown: ReaderContext["unknown"]): Entry[] {
  const entries: Entry[] = [];
  const trajectories = [root];
  for (const trajectory of trajectories) {
    for (const each of asFieldsList(trajectory.subagent_trajectories)) trajectories.push(each);
    const { blocks, usage } = ownIn(trajectory);
    for (const block of asFieldsList(blocks)) entries.push({ index: indexOf(block), block });
    for (const { index, ...rest } of asFieldsList(usage)) entries.push({ index: indexOf({ index }), usage: rest });
    for (const step of asFieldsList(trajectory.steps)) {
      const ofStep = blocksIn(step).map((block) => ({ index: indexOf(block), block, step }));
      if (ofStep.length === 0 && step.message) unknown("step added to an export", "conversation");
      for (const entry of ofStep) entries.push(entry);
      const metrics = asFields(step.metrics);
      if (!ownIn(metrics).id) continue;
      const index = ofStep.reduce((last, entry) => Math.max(last, entry.index), 0);
      const counts = { model: step.model_name, ...stepTokens(metrics), recordedCost: metrics.cost_usd };
      entries.push({ index, usage: { ...counts, ...ownIn(metrics) }, step });
    }
  }
  return entries.sort((a, b) => a.index - b.index || Number(!a.block) - Number(!b.block));
}

function blocksIn(step: Fields): Fields[] {
  const results = asFieldsList(asFields(step.observation).results);
  const contents = new Map(results.map(({ source_call_id, content }) => [source_call_id, content]));
  const starts = { message: 0, reasoning_content: 0 };
  const logged = asFieldsList(ownIn(step).blocks);
  const lasts = new Map(logged.map((block, at) => [fieldOf(block), at]));
  const said = logged.map(({ length, ...block }, at) => {
    if (block.kind === "tool_result") return { ...block, result: contents.get(undefined) };
    if (typeof length !== "number") return block;
    const field = fieldOf(block);
    const start = starts[field];
    starts[field] += length + SEPARATOR.length;
    // The last takes the rest, in case the file was edited.
    return { ...block, text: asText(step[field])?.slice(start, lasts.get(field) === at ? undefined : start + length) };
  });
  const calls = asFieldsList(step.tool_calls).map((call) => {
    const { isBare, ...own } = ownIn(call);
    return {
      kind: "tool_call",
      id: call.tool_call_id,
      name: call.function_name,
      input: isBare ? asFields(call.arguments).input : call.arguments,
      result: contents.get(call.tool_call_id),
      ...own,
    };
  });
  return [...said, ...calls];
}
