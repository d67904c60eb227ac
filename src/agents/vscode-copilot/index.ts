import { asFields, type Fields } from "../../transcript/values.js";
import type { AgentAdapter } from "../shared/adapter.js";
import type { LazyFormat } from "../shared/format.js";
import { layout, roots } from "./folders.js";
import { tools } from "./tools.js";

const isChat = ({ requests, responderUsername, sessionId, creationDate }: Fields) =>
  Array.isArray(requests) &&
  (responderUsername !== undefined || (sessionId !== undefined && creationDate !== undefined));

const load = () => import("./log.js");
/** Many versions count no tokens, and none counts them for each reply. */
const common = { needsCompanions: true, lacks: ["usage"] } satisfies Partial<LazyFormat>;

const formats: LazyFormat[] = [
  { name: "VS Code chat", ...common, recognises: isChat, load },
  { name: "VS Code chat log", ...common, recognises: ({ kind, v }) => kind === 0 && isChat(asFields(v)), load },
  {
    name: "VS Code chat transcript",
    ...common,
    // It is a thinner copy for hooks to read, and gives way to the session's own log.
    isPrinted: true,
    recognises: ({ type, data }) => type === "session.start" && Boolean(asFields(data).vscodeVersion),
    load: () => import("./transcript.js"),
  },
];

export const vscodeCopilot: AgentAdapter = {
  id: "vscode-copilot",
  name: "VS Code Copilot Chat",
  aliases: ["vscode"],
  version: 2,
  roots,
  formats,
  tools,
  layout,
  remedies: { instructions: ".github/copilot-instructions.md" },
  coverage: {
    results: "exit codes where the terminal reported them",
    tokens: "since 2026; input of a turn's last request only",
    edits: "not insert_edit_into_file, notebooks or hosted agents",
    subagents: "calls without their results",
    times: "of turns, and since 2026 of requests",
    provedWith: "files",
    provedLess: "a turn's total tokens, summaries and removed turns",
  },
};
