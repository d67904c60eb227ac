// A plugin's code never reaches the browser. What its presenter made of a call goes there as data.
import type { Block } from "../../transcript/blocks.js";
import type { Paragraph } from "../paragraph.js";
import { digestOf } from "../result.js";
import type { InputView, ToolPresenter } from "./presenter.js";
import { allInputFields, callLabel, isLabelOnly, OWN_PRESENTER, presenterOf, type ToolName } from "./table.js";

export interface Presented extends Pick<ToolPresenter, "name" | "returns"> {
  label?: string;
  result?: string;
  views?: (Omit<InputView, "render"> & { paragraphs?: Paragraph[] })[];
}

export const pluginPresenters = new WeakSet<Partial<ToolPresenter>>();

export const isPresentedByPlugin = (tool: ToolName): boolean => pluginPresenters.has(presenterOf(tool) ?? {});

/** Nothing for a block that the page can draw by itself. `isLeftOut` is for a call without its input and result. */
export function presentedOf(block: Block, { isLeftOut = false } = {}): Presented | undefined {
  if (block.kind !== "tool_call" || !isPresentedByPlugin(block)) return undefined;
  const { name, returns, views = [] } = presenterOf(block) ?? {};
  if (isLeftOut) return { name };
  const input = allInputFields(block.input);
  const drawn = isLabelOnly(input) ? [] : views.map(({ render, ...view }) => ({ ...view, paragraphs: render(input) }));
  return { name, returns, label: callLabel(block), result: digestOf(block), views: drawn };
}

/** The block as the page was sent it, with a presenter that repeats what the plugin's drew. */
export function withOwnPresenter({ presented, ...block }: Block & { presented?: Presented }): Block {
  if (!presented) return block;
  const { label, result, views, ...constants } = presented;
  const presenter: ToolPresenter = {
    ...constants,
    label: () => label,
    result: result === undefined ? undefined : () => result,
    // Copies, because paragraphs are indented in place.
    views: views?.map(({ paragraphs, ...view }) => ({ ...view, render: () => structuredClone(paragraphs) })),
  };
  return Object.assign(block, { [OWN_PRESENTER]: presenter });
}
