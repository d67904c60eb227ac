import { requireHeapForFiles } from "../history/examine.js";
import { reportOn } from "../insights/session-report.js";
import { priceFields } from "../pricing/bill.js";
import { loadPrices } from "../pricing/overrides.js";
import { isPresentedByPlugin, presentedOf } from "../render/presenters/presented.js";
import { callLabel, presenterOf } from "../render/presenters/table.js";
import { entryOf } from "../text/groups.js";
import { stringify } from "../text/json.js";
import { type Block, failedChecks, type ToolCallBlock } from "../transcript/blocks.js";
import { titleOfBlocks } from "../transcript/title.js";
import { isFields } from "../transcript/values.js";
import type { Exported, ExportedSession } from "./exported.js";
import { LEFT_OUT } from "./filters.js";
import { pageDocument } from "./page-document.js";
import { grammarsFor } from "./page-grammars.js";

/** One file that works offline: the session page, and its data as plain JSON with a block on each line. */
export function* htmlText(exported: Exported): Iterable<string> {
  const { session, blocks, usage } = exported;
  const prices = loadPrices();
  // The provider's ids are long, and the page needs them only to match.
  const numbers = new Map<string, string>();
  const numbered = (id: string | undefined) => id && entryOf(numbers, id, () => `${numbers.size}`);
  const head: Omit<ExportedSession, "blocks"> = {
    session,
    doubts: exported.doubts,
    usage: usage.map((response) => {
      const { id: _, time: __, cacheWriteHourTokens: ___, branch: ____, responseId, ...shown } = response;
      return {
        ...shown,
        responseId: numbered(responseId),
        ...priceFields(prices.priceOf(response, session.recordedCosts)),
      };
    }),
    report: reportOn(exported, prices, requireHeapForFiles),
  };
  const { opening, closing } = pageDocument(
    titleOfBlocks(session, blocks) || "toolreel",
    "exported",
    grammarsFor(blocks, head.report),
  );

  yield `${opening}<script type="application/json" id="session">\n${inertJson(head).slice(0, -1)},"blocks":[`;
  for (const [position, block] of blocks.entries()) {
    const presented = presentedOf(block, { isLeftOut: "result" in block && block.result === LEFT_OUT });
    const shown = { ...asShown(block), presented, index: undefined, responseId: numbered(block.responseId) };
    yield `${position > 0 ? "," : ""}\n${inertJson(shown)}`;
  }
  yield `\n]}\n</script>\n${closing}`;
}

/** Without what only the report needed, such as the whole text of each file before an edit. */
function asShown(block: Block): Block {
  if (block.kind !== "tool_call" && block.kind !== "tool_result") return block;
  const changes = block.changes
    ?.filter(({ byShell }) => !byShell)
    .map(({ path, action, diff, content, movedTo }) => ({
      path,
      action,
      diff,
      content,
      movedTo,
    }));
  const failed = failedChecks(block);
  const shown = {
    ...block,
    changes,
    checks: failed.length > 0 ? failed : undefined,
    reads: undefined,
    actions: undefined,
  };
  return shown.kind === "tool_call" ? { ...shown, cwd: undefined, input: inputAsShown(shown) } : shown;
}

/** Without an edit's old and new text where the page draws the recorded diff in their place. */
function inputAsShown(call: ToolCallBlock): unknown {
  const { input, changes } = call;
  if (isPresentedByPlugin(call) || !isFields(input) || !changes?.some(({ diff, content }) => diff ?? content))
    return input;
  const repeated = presenterOf(call)?.views?.flatMap(({ isEdit, fields }) => (isEdit ? fields : [])) ?? [];
  const rest = Object.fromEntries(Object.entries(input).filter(([field]) => !repeated.includes(field)));
  return callLabel({ ...call, input: rest }) === callLabel(call) ? rest : input;
}

/** Escapes only what could end the element, so that a search of the file finds all other text as it is. */
function inertJson(value: unknown): string {
  return stringify(value).replace(/<(?=\/?script|!--)/gi, "\\u003c");
}
