// The tools that nearly every agent has. Each takes the names that one agent gives the fields of its input.
import { drawReplacement } from "../../render/diff.js";
import {
  always,
  baseName,
  byField,
  byFileName,
  checklistView,
  commandView,
  contentView,
  firstOf,
  firstQuestion,
  patchView,
  questionsView,
} from "../../render/presenters/parts.js";
import type { InputView } from "../../render/presenters/presenter.js";
import type { Replacement } from "../../transcript/facts.js";
import { asFields, asText, type Fields } from "../../transcript/values.js";
import {
  asksUser,
  internal,
  listsTodos,
  loadsSkill,
  readsPath,
  searchesPath,
  shellAction,
  writesPath,
} from "./actions.js";
import { pathOf } from "./call-contents.js";
import { changesPatchedBy, patchActions } from "./patch.js";
import type { ToolSpec, Tools } from "./tool-spec.js";

export function shellTool({ command = "command", folder = "cwd", description = "description" } = {}): ToolSpec {
  return {
    label: firstOf(description, command),
    views: [commandView(command)],
    actions: (input) => [shellAction(input[command], input[folder])],
  };
}

/** For the agent's own housekeeping, labelled by the first of these fields. */
export const internalTool = (...fields: string[]): ToolSpec => ({ ...byField(...fields), ...internal });

export const internalToolCalled = (label: string): ToolSpec => ({ ...always(label), ...internal });

export const readTool = (...path: string[]): ToolSpec => ({
  ...byFileName(path),
  ...readsPath(...path),
  returns: "file",
});

export const listTool = (...path: string[]): ToolSpec => ({
  label: (input) => baseName(firstOf(...path)(input) ?? "."),
  ...searchesPath(...path),
});

export const searchTool = (query: string[], path: string[] = []): ToolSpec => ({
  ...byField(...query),
  ...searchesPath(...path),
});

/** `created` and `replaced` tell by the result's text whether the file was new. Where neither fits, that is unknown. */
export function writeTool(
  path: string[],
  field: string,
  tells: { created?: RegExp; replaced?: RegExp } = {},
): ToolSpec {
  return {
    ...byFileName(path, contentView(field)),
    ...writesPath(...path),
    changes(call, { result }) {
      const [path, content] = [pathOf(call), asFields(call.input)[field]];
      if (!path || typeof content !== "string") return undefined;
      if (tells.created?.test(result)) return [{ path, action: "create", content }];
      if (tells.replaced?.test(result)) return [{ path, action: "update", after: content }];
      return [{ path, action: "create", content, mayHaveExisted: true }];
    },
  };
}

/** Finds the replacements in some fields of a tool's input. */
export interface EditFields {
  fields: string[];
  replacementsIn(input: Fields): Replacement[];
}

/** For an input with one text to replace. `all` names the flag for every occurrence. */
export const oneEdit = (old: string, text: string, all?: string): EditFields => ({
  fields: [old, text],
  replacementsIn({ [old]: before, [text]: after, ...rest }) {
    const isWhole = typeof before === "string" && typeof after === "string";
    return isWhole ? [{ old: before, new: after, all: all !== undefined && rest[all] === true }] : [];
  },
});

export function editTool(path: string[], { fields, replacementsIn }: EditFields): ToolSpec {
  const view: InputView = {
    fields,
    isEdit: true,
    render(input) {
      const replacements = replacementsIn(input);
      return replacements.length > 0 ? replacements.flatMap((each) => drawReplacement(each.old, each.new)) : undefined;
    },
  };
  return {
    ...byFileName(path, view),
    ...writesPath(...path),
    changes(call) {
      const [path, replacements] = [pathOf(call), replacementsIn(asFields(call.input))];
      return path && replacements.length > 0
        ? [{ path, action: "update", replacements, fidelity: "line-ends" }]
        : undefined;
    },
  };
}

export const deleteTool = (...path: string[]): ToolSpec => ({
  ...byFileName(path),
  ...writesPath(...path),
  changes(call) {
    const path = pathOf(call);
    return path ? [{ path, action: "delete" }] : undefined;
  },
});

/** For a patch that starts `*** Begin Patch`. An input that is a bare string is the field `input`. */
export const patchTool = (field = "input"): ToolSpec => ({
  label: (input) =>
    changesPatchedBy(input[field])
      ?.map(({ path }) => baseName(path))
      .join(", "),
  views: [patchView(field)],
  actions: (input) => patchActions(input[field]) ?? [],
  changes: ({ input }) => changesPatchedBy(asText(input) ?? asFields(input)[field]),
});

export const fetchTool = (field = "url"): ToolSpec => ({
  ...byField(field),
  returns: "markdown",
  actions: (input) => [{ type: "fetch", url: asText(input[field]) ?? "" }],
});

/** `type` names the fields that say what kind of subagent it starts. */
export const subagentTool = (description: string[], type: string[] = []): ToolSpec => ({
  ...byField(...description),
  returns: "markdown",
  actions: (input) => [{ type: "agent", name: firstOf(...type)(input) ?? "general" }],
});

export const todoTool = (field = "todos"): ToolSpec => ({
  ...always("todos", checklistView(field)),
  ...listsTodos(field),
});

export const questionTool = (...question: string[]): ToolSpec => ({ ...byField(...question), ...asksUser });

/** For several questions at once, in the field `questions`. */
export const questionsTool: ToolSpec = { label: firstQuestion, views: [questionsView], ...asksUser };

export const skillTool = (...name: string[]): ToolSpec => ({ ...byField(...name), ...loadsSkill(...name) });

/** One tool under each of these names, which have white space between them. `prefix` goes before each. */
export const toolsNamed = (names: string, tool: ToolSpec, prefix = ""): Tools =>
  Object.fromEntries(names.split(/\s+/).map((name) => [prefix + name, tool]));
