import type { Category } from "../../render/categories.js";
import { TOOL_LEVELS } from "../../render/options.js";

export type Level = "hidden" | "summary" | "compact" | "full";
export type Levels = Readonly<Record<Category, Level>>;

export const DEFAULT_LEVELS: Levels = {
  user: "full",
  assistant: "full",
  thinking: "summary",
  tools: "compact",
  system: "summary",
  budget: "hidden",
  metadata: "hidden",
  headers: "hidden",
};

/** In the order of their number keys. */
export const CATEGORY_ORDER = Object.keys(DEFAULT_LEVELS) as Category[];

const QUIET: Levels = { ...DEFAULT_LEVELS, thinking: "hidden", system: "hidden" };

export const PRESETS: readonly { name: string; levels: Levels }[] = [
  { name: "default", levels: DEFAULT_LEVELS },
  { name: "conversation", levels: { ...QUIET, tools: "summary" } },
  { name: "tools", levels: { ...QUIET, user: "summary", assistant: "hidden", tools: "full" } },
  { name: "cost", levels: { ...QUIET, user: "summary", assistant: "summary", tools: "summary", budget: "full" } },
  { name: "everything", levels: Object.fromEntries(CATEGORY_ORDER.map((each) => [each, "full"])) as Levels },
];

export function levelsFor(category: Category): readonly Level[] {
  return category === "tools" ? TOOL_LEVELS : ["hidden", "summary", "full"];
}

export function cycled(levels: Levels, category: Category, direction: 1 | -1): Levels {
  const cycle = levelsFor(category);
  return { ...levels, [category]: cycle.at((cycle.indexOf(levels[category]) + direction) % cycle.length) };
}

export function presetOf(levels: Levels): number {
  return PRESETS.findIndex((preset) => CATEGORY_ORDER.every((each) => preset.levels[each] === levels[each]));
}
