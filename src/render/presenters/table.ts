import { oneLine } from "../../text/sanitize.js";
import { ELLIPSIS, truncate } from "../../text/truncate.js";
import type { Action } from "../../transcript/facts.js";
import { asFields, type Fields } from "../../transcript/values.js";
import { mcpPresenter } from "./mcp.js";
import type { ToolPresenter } from "./presenter.js";

const LABEL_LENGTH = 60;
/** The API allows 64 characters. A log may hold anything. */
const MAX_NAME_LENGTH = 128;

/** Where a call carries a presenter for itself alone. It is a symbol, so that no log can give one. */
export const OWN_PRESENTER = Symbol("presenter");

/** A tool's name, with the agent that gives it its meaning. Without one, it is the first agent's that has the name. */
export interface ToolName {
  name: string;
  agent?: string;
  [OWN_PRESENTER]?: ToolPresenter;
}

export type ToolUse = ToolName & { input: unknown; actions?: readonly Action[] };

type Presenters = Readonly<Record<string, Partial<ToolPresenter>>>;

const ofAgents = new Map<string, Presenters>();
/** By tool name, for every agent. */
export const registered = new Map<string, ToolPresenter>();

export function setAgentPresenters(agent: string, presenters: Presenters): void {
  ofAgents.set(agent, presenters);
}

/** Sets how a tool's calls look in every view and for every agent, in place of any presenter that it had. */
export function registerPresenter(toolName: string, presenter: ToolPresenter): void {
  registered.set(toolName, presenter);
}

export function presenterOf(tool: ToolName): Partial<ToolPresenter> | undefined {
  const known = tool[OWN_PRESENTER] ?? registered.get(tool.name) ?? entryFor(tool, ofAgents);
  return known ?? (tool.name.startsWith("mcp_") ? mcpPresenter : undefined);
}

/** What the agents' tables have for a tool. */
export function entryFor<Entry>(
  { name, agent }: ToolName,
  tables: ReadonlyMap<string, Readonly<Record<string, Entry>>>,
): Entry | undefined {
  const has = (table: object | undefined) => table !== undefined && Object.hasOwn(table, name);
  const table = agent === undefined ? [...tables.values()].find(has) : tables.get(agent);
  return has(table) ? table?.[name] : undefined;
}

export const safeName = (name: string): string => truncate(oneLine(name), MAX_NAME_LENGTH);

/** Nothing where the tool goes by its own name. */
export const shownNameOf = (tool: ToolName): string | undefined => presenterOf(tool)?.name;

export const displayNameOf = (tool: ToolName): string => safeName(shownNameOf(tool) ?? tool.name);

export function inputFields(input: unknown): Fields {
  return typeof input === "string" ? { input } : asFields(input);
}

/** For drawing all of an input, which may also be a list. */
export const allInputFields = (input: unknown): Fields => (Array.isArray(input) ? { input } : inputFields(input));

const LABEL_ONLY = "toolreel:label";

/** Stands for an input of which an export keeps only the label. */
export function labelOnly(call: ToolUse): Fields {
  return { [LABEL_ONLY]: callLabel(call) };
}

/** Beside other fields the label is not ours, and must not disguise a call. */
export function isLabelOnly(fields: Fields): boolean {
  return LABEL_ONLY in fields && Object.keys(fields).length === 1;
}

export function callLabel(call: ToolUse): string {
  const fields = inputFields(call.input);
  const label = isLabelOnly(fields) ? fields[LABEL_ONLY] : presenterOf(call)?.label?.(fields, call.actions);
  return (typeof label === "string" && truncate(oneLine(label), LABEL_LENGTH)) || ELLIPSIS;
}

/**
 * The label of a call: one safe line of at most 60 characters, or `…` where the tool or its input gives none.
 * `agent` tells apart the tools that several agents have under one name.
 */
export function abbreviateToolInput(name: string, input: unknown, agent?: string): string {
  return callLabel({ name, input, agent });
}
