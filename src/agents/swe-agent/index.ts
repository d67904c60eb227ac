import { asFields, asList, asText, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { tools } from "./tools.js";

const MINI_MESSAGE = {
  system: /^You are a helpful assistant that can interact (multiple times )?with a computer( shell to|\.)/,
  user: /^<returncode>-?\d+<\/returncode>\n/,
};

function isTrajectory({ trajectory, history, attempts }: Fields): boolean {
  const [step, message] = [asFields(asList(trajectory)[0]), asFields(asList(history)[0])];
  if ("action" in step && "observation" in step && "response" in step) return true;
  if (message.role === "system" && typeof message.agent === "string") return true;
  return Array.isArray(asFields(asList(attempts)[0]).trajectory);
}

function isMiniTrajectory({ trajectory_format: format, info, messages }: Fields): boolean {
  if (!Array.isArray(messages)) return false;
  return asText(format)?.startsWith("mini-swe-agent") ?? "instance_cost" in asFields(asFields(info).model_stats);
}

function isMiniMessage({ role, content }: Fields): boolean {
  if (role !== "system" && role !== "user") return false;
  return MINI_MESSAGE[role].test(asText(content) ?? asText(asFields(asList(content)[0]).text) ?? "");
}

const loadMini = () => import("./mini.js");

export const sweAgent: AgentAdapter = {
  id: "swe-agent",
  name: "SWE-agent",
  aliases: ["mini-swe-agent", "sweagent"],
  version: 2,
  roots: () => [],
  formats: [
    { name: "SWE-agent trajectory", recognises: isTrajectory, load: () => import("./log.js") },
    { name: "mini-swe-agent trajectory", recognises: isMiniTrajectory, load: loadMini },
    { name: "mini-swe-agent messages", lacks: ["usage"], recognises: isMiniMessage, load: loadMini },
  ],
  tools,
  layout: { logNames: /\.traj(\.gz|\.zst)?$/ },
  coverage: {
    results: "exit codes only from mini-swe-agent",
    tokens: "SWE-agent: one total, cache not apart",
    edits: true,
    times: "mini-swe-agent 2",
    provedWith: "files",
    provedLess: "mini-swe-agent's whole trajectories, and retries",
  },
};
