// What the reader needs of the commonest records, for each hint. A field that it reads must stand in every plan, if only
// as `false`, or else the record must be parsed whole: plans.test.ts holds that.

import { hookedCommandIn } from "../../../shell/checks/hooks.js";
import { mayRunChecks, namesTaskOutput } from "../../../shell/checks/inert.js";
import type { ParseLines } from "../../../sources/bytes/splitter.js";
import { asFields, asList, asText, type Fields, isFields } from "../../../transcript/values.js";
import type { Needs, ReaderContext } from "../../shared/format.js";
import { DELEGATING_TOOLS } from "../assistant.js";
import { BOOKKEEPING } from "../bookkeeping.js";
import { BLOCK_TYPES, mayHaveDrifted, RESULT_PART_TYPES } from "../drift.js";
import { isListing } from "../setup.js";
import { isReadAttachment } from "../system.js";
import { type FieldPlan, type Skim, skimming, UnlessUsual } from "./skimmer.js";

const fields = (plan: FieldPlan[string], ...names: string[]): FieldPlan =>
  Object.fromEntries(names.map((name) => [name, plan]));

/** A `user` or `assistant` record, by its parts. */
interface MessageParts {
  record: FieldPlan;
  message: FieldPlan;
  block: FieldPlan;
  details: FieldPlan;
}

const USAGE: FieldPlan = {
  ...fields(true, "input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "cost"),
  cache_creation: { ephemeral_1h_input_tokens: true },
  ...fields(
    new UnlessUsual(true, ["standard", "not_available", "", "global", null]),
    "speed",
    "service_tier",
    "inference_geo",
  ),
  server_tool_use: new UnlessUsual(true, [
    { web_search_requests: 0, web_fetch_requests: 0 },
    { web_search_requests: 0 },
    null,
  ]),
  iterations: new UnlessUsual({ type: true }, [[{ type: "message" }], [], null]),
};
const IMAGE: FieldPlan = { media_type: true, data: false };
const CHANGES = ["structuredPatch", "filePath", "type", "content"];
const PROGRESS_TEXTS = ["hookName", "output", "query", "resultCount", "taskDescription"];

/** All that a transcript is made of, but for thinking and the data of images. The other plans take from it. */
const EVERY_FACT: MessageParts = {
  record: {
    ...fields(true, "type", "uuid", "parentUuid", "requestId", "request_id", "timestamp", "cwd", "origin", "error"),
    ...fields(true, "agentId", "parentCallId", "costUSD", "gitBranch", "permissionMode"),
    ...fields("ifSet", "isSidechain", "isApiErrorMessage", "is_api_error_message"),
    ...fields("ifSet", "isCompactSummary", "isMeta", "isSynthetic"),
  },
  message: { id: true, model: true, usage: USAGE, diagnostics: true },
  block: {
    "*": true,
    ...fields(false, "thinking", "signature", "caller"),
    is_error: "ifSet",
    source: IMAGE,
    content: { "*": true, source: IMAGE },
  },
  details: {
    ...fields(true, "status", "agentId", "runId", "answers", "backgroundTaskId", "shellId", ...CHANGES),
    interrupted: "ifSet",
  },
};

function planOf(changes: Partial<MessageParts> = {}, progress: FieldPlan = {}): FieldPlan {
  const part = (name: keyof MessageParts) => ({ ...EVERY_FACT[name], ...changes[name] });
  const message = {
    ...part("record"),
    message: { ...part("message"), content: part("block") },
    ...fields(part("details"), "toolUseResult", "tool_use_result"),
  };
  return {
    ...message,
    parentToolUseID: true,
    data: { ...fields(true, "type", "agentId", ...PROGRESS_TEXTS), ...progress, message },
    attachment: { type: true },
  };
}

const blocksOf = (record: Fields) => asList(asFields(record.message).content);

const hasRareUsage = (usage: Fields) => usage.iterations !== undefined || usage.server_tool_use !== undefined;

function lacksParts({ type, message }: Fields): boolean {
  const { content, usage } = asFields(message);
  const { output_tokens: output, input_tokens: input } = asFields(usage);
  return content === undefined || (type === "assistant" && (!output || input === undefined));
}

/** Whether a record is too rare to be worth a plan. Every failure is, so that its status is the same at every hint. */
function isRare(record: Fields, isRareBlock: (block: Fields, record: Fields) => boolean): boolean {
  switch (record.type) {
    case "assistant":
    case "user":
      return (
        record.error !== undefined ||
        hasRareUsage(asFields(asFields(record.message).usage)) ||
        lacksParts(record) ||
        blocksOf(record).some(
          (block) =>
            isFields(block) &&
            (block.is_error !== undefined ||
              mayHaveDrifted(block) ||
              (record.type === "assistant" && block.tool_use_id !== undefined) ||
              isRareBlock(block, record)),
        )
      );
    case "progress": {
      const { message } = asFields(record.data);
      return isFields(message) && isRare(message, isRareBlock);
    }
    case "cost-state":
      return true;
    case "attachment":
      return isReadAttachment(record);
    default:
      return !BOOKKEEPING.has(record.type);
  }
}

/** For a plan with texts. A result in which `wrapping` is found takes more than the plan has. */
function needsWholeIf(wrapping: RegExp, isWanted?: (block: Fields) => boolean): Skim["needsWhole"] {
  const isWrapped = ({ content }: Fields) =>
    typeof content === "string"
      ? wrapping.test(content)
      : asList(content).some((part) => wrapping.test(asText(asFields(part).text) ?? ""));
  return (record) => {
    if (isWanted && blocksOf(record).filter(isFields).filter(isWanted).length > 0) return true;
    if (record.type === "user" && !record.parentUuid) return true;
    const { type, output } = asFields(record.data);
    return ((type === "bash_progress" || type === "powershell_progress") && !output) || isRare(record, isWrapped);
  };
}

const needsWholeForFacts = needsWholeIf(/^<persisted-output>/);
const FACTS: Skim = {
  fields: planOf({ message: { stop_reason: true } }),
  needsWhole: (record) => isListing(record) || needsWholeForFacts(record),
};

const MAX_REMEMBERED_CALLS = 10_000;
/** The calls whose results cannot show that a check failed. It only saves time, so it may forget. */
const plainCalls = new Set<unknown>();

function isPlainCall({ name, input }: Fields): boolean {
  const { command, file_path: path } = asFields(input);
  if (/Output$/.test(asText(name) ?? "") || namesTaskOutput(asText(command ?? path) ?? "")) return false;
  return typeof command !== "string" || !(mayRunChecks(command) || hookedCommandIn(command));
}

/** Notes each call, as it is asked before the call's result. */
function mayShowCheck(block: Fields): boolean {
  if (plainCalls.size > MAX_REMEMBERED_CALLS) plainCalls.clear();
  if (block.type === "tool_use") plainCalls[isPlainCall(block) ? "add" : "delete"](block.id);
  return block.type === "tool_result" && !plainCalls.delete(block.tool_use_id);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: lines of nothing but escapes do not count in a preview
const WRAPPED = /^(<persisted-output>|<status>|<retrieval_status>|\[Subagent)|<system-reminder>|\x1b/;

const PREVIEW: Skim = {
  fields: planOf({
    record: fields(false, "timestamp", "cwd", "gitBranch", "permissionMode"),
    // That replies have usage at all is a sign that the format is still the one that we know.
    message: {
      ...fields(false, "model", "diagnostics"),
      usage: {
        ...fields(false, ...Object.keys(USAGE)),
        ...fields(true, "input_tokens", "output_tokens", "cache_read_input_tokens"),
        cache_creation: { ephemeral_1h_input_tokens: false },
      },
    },
    block: { content: "head" },
  }),
  needsWhole: needsWholeIf(WRAPPED, mayShowCheck),
};

/** Every `assistant` line is kept. */
const ORDINARY_TYPES = ["user", "progress", "attachment", "system", "queue-operation", ...BOOKKEEPING];

const keepsLineUnless = (usual: Iterable<unknown>) => new UnlessUsual("keepsLine", [...usual]);

/** Whatever is new keeps its line, so that drift is seen. */
const COUNTS: Skim = {
  fields: {
    ...planOf(
      {
        record: {
          type: keepsLineUnless(ORDINARY_TYPES),
          ...fields(false, "cwd", "gitBranch", "permissionMode"),
          isSidechain: "keepsLine",
        },
        message: { id: "keepsLine", usage: { ...USAGE, output_tokens: "keepsLine" } },
        block: {
          ...fields(false, "text", "input", "source"),
          ...fields(true, "id", "tool_use_id"),
          ...fields("keepsLine", "*", "name", "is_error"),
          type: keepsLineUnless(BLOCK_TYPES),
          content: {
            "*": "keepsLine",
            type: keepsLineUnless(RESULT_PART_TYPES),
            ...fields(false, "text", "source", "tool_name"),
          },
        },
        details: { ...fields(false, "answers", ...CHANGES), ...fields("keepsLine", "interrupted", "agentId") },
      },
      fields(false, "fullOutput", ...PROGRESS_TEXTS),
    ),
    modelUsage: "keepsLine",
  },
  isSelective: true,
  // Usage names the call whose subagent spent it. That is found by the call's prompt and the subagent's brief.
  needsWhole: (record) =>
    (record.type === "user" && !Array.isArray(asFields(record.message).content)) ||
    isRare(record, ({ type, name }, { type: role }) =>
      role === "user" ? type !== "tool_result" : DELEGATING_TOOLS.has(name),
    ),
};

/** The lines that `COUNTS` drops include the first prompt. */
const OPENING: Skim = { ...COUNTS, isSelective: false, stepBytes: 8192 };

export const SKIMS: Record<Needs, Skim | undefined> = {
  preview: PREVIEW,
  counts: COUNTS,
  facts: FACTS,
  calls: FACTS,
  contents: undefined,
};

export function parserFor({ needs, alone }: ReaderContext, hasOpened = true): ParseLines | undefined {
  let skim = needs && SKIMS[needs];
  // Subagents' logs are linked at results that counts drop.
  if (skim === COUNTS) skim = !alone ? FACTS : hasOpened ? COUNTS : OPENING;
  return skim && skimming(skim);
}
