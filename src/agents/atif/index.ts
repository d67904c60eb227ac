import { asFields, asText, type Fields, isFields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import { layout } from "./folders.js";
import { tools } from "./tools.js";

const isTrajectory = ({ schema_version, steps }: Fields) =>
  Array.isArray(steps) && asText(schema_version)?.startsWith("ATIF-v") === true;
const isOurs = ({ extra }: Fields) => isFields(asFields(extra).toolreel);

/** Harbor's Agent Trajectory Interchange Format. */
export const atif: AgentAdapter = {
  id: "atif",
  name: "ATIF",
  aliases: ["harbor"],
  version: 2,
  roots: () => [],
  formats: [
    {
      name: "ATIF trajectory",
      recognises: (record) => isTrajectory(record) && !isOurs(record),
      load: () => import("./log.js"),
    },
    {
      name: "ATIF export of toolreel",
      isPrinted: true,
      recognises: (record) => isTrajectory(record) && isOurs(record),
      load: () => import("./exported.js"),
    },
  ],
  tools,
  layout,
  isSecondHand: true,
  coverage: {
    results: "failures only where the converter marks them",
    tokens: true,
    edits: "for agents that toolreel knows",
    subagents: true,
    times: "where the converter keeps them",
    provedWith: "files",
    provedLess: "logs converted from Claude Code, Codex, Gemini CLI and opencode",
  },
};
