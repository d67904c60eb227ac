// A tool that names the file which it reads, so that the user's Read rules apply to it.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { createPolicy, createRuntime, defineTool, z } from "toolreel/tools";

const countLines = defineTool({
  name: "CountLines",
  description: "Counts the lines of a file.",
  inputSchema: z.object({ path: z.string() }),
  isReadOnly: true,
  effects: ({ path }) => [{ type: "read", path }],
  async *call({ path }, { resolve }) {
    const text = await readFile(resolve(path), "utf8");
    yield { type: "result", data: `${text.split("\n").length - 1} lines` };
  },
});

const cwd = fileURLToPath(new URL("../teashop", import.meta.url));
const policy = createPolicy({ cwd, home: homedir(), deny: ["Read(check.js)"] });
const runtime = await createRuntime({ policy, tools: [countLines] });
for (const path of ["total.js", "check.js"]) {
  console.log((await runtime.call({ id: path, name: "CountLines", input: { path } })).content);
}
await runtime.close();
