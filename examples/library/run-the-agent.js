// Needs ANTHROPIC_API_KEY, or the bundled recording in place of a model:
//   npm start -- proxy --replay examples/replay.jsonl -- node examples/library/run-the-agent.js
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { runAgent } from "toolreel/agent";
import { createPolicy } from "toolreel/tools";

const cwd = fileURLToPath(new URL("../teashop", import.meta.url));
const policy = createPolicy({ cwd, home: homedir(), allow: ["Bash(node check.js)"] });
const { text, bill } = await runAgent({ task: "Why does the check fail?", policy, maxCost: 0.5 });
console.log(`${text}\n${bill.responses} responses`);
