// Reads a log of any agent, and prints it as `toolreel show --tools summary` does.
import { fileURLToPath } from "node:url";
import { readTranscript, renderTranscript } from "toolreel";

const path = process.argv[2] ?? fileURLToPath(new URL("../session.jsonl", import.meta.url));
const { blocks } = await readTranscript(path);
console.log(renderTranscript(blocks, { tools: "summary" }));
