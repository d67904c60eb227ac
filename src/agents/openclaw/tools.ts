import { always, byField, checklistView } from "../../render/presenters/parts.js";
import { tools as piTools } from "../pi/tools.js";
import { listsTodos } from "../shared/actions.js";
import {
  fetchTool,
  internalToolCalled,
  patchTool,
  questionsTool,
  shellTool,
  subagentTool,
  toolsNamed,
} from "../shared/common-tools.js";
import type { ToolSpec, Tools } from "../shared/tool-spec.js";

const plan: ToolSpec = { ...always("plan", checklistView("plan")), ...listsTodos("plan") };

export const tools: Tools = {
  ...piTools,
  exec: shellTool({ folder: "workdir", description: "title" }),
  apply_patch: patchTool(),
  web_fetch: fetchTool(),
  sessions_spawn: subagentTool(["label", "task"], ["agentId"]),
  ask_user: questionsTool,
  update_plan: plan,
  progress_card: plan,
  ...toolsNamed("web_search x_search memory_search sessions_search", byField("query")),
  ...toolsNamed(
    "memory_get image view_image pdf image_generate tts code_execution",
    byField("path", "prompt", "text", "task"),
  ),
  ...toolsNamed("process terminal browser canvas screen theme message cron gateway nodes secrets", byField("action")),
  ...toolsNamed("sessions_send sessions_history sessions_yield", byField("label", "sessionKey", "message")),
  ...toolsNamed("sessions_list agents_list agents_wait subagents session_status", internalToolCalled("sessions")),
  ...toolsNamed("get_goal create_goal update_goal", internalToolCalled("goal")),
  heartbeat_respond: internalToolCalled("heartbeat"),
};
