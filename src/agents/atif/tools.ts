import { commandView, firstOf } from "../../render/presenters/parts.js";
import { asText } from "../../transcript/values.js";
import { shellAction } from "../shared/actions.js";
import { internalToolCalled } from "../shared/common-tools.js";
import type { Tools } from "../shared/tool-spec.js";

/** Those of Terminus, which is Harbor's own agent and has no other log. */
export const tools: Tools = {
  bash_command: {
    label: (input) => firstOf("keystrokes")(input) ?? "wait",
    views: [commandView("keystrokes")],
    // Without Enter they are keys for a program that is running, such as `C-c` or `q`.
    actions: ({ keystrokes }) => [
      (asText(keystrokes)?.endsWith("\n") && shellAction(asText(keystrokes)?.trim())) || { type: "internal" },
    ],
  },
  mark_task_complete: internalToolCalled("task"),
};
