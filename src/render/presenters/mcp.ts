import { stringify } from "../../text/json.js";
import { firstOf } from "./parts.js";
import type { ToolPresenter } from "./presenter.js";

const mainField = firstOf("description", "title", "query", "url", "path", "name", "text", "command", "code");

/** Any server's tool: the field that usually says most, or else all of them. */
export const mcpPresenter: ToolPresenter = {
  label: (input) =>
    mainField(input) ??
    Object.entries(input)
      .map(([name, value]) => `${name}: ${typeof value === "string" ? value : stringify(value)}`)
      .join(", "),
};
