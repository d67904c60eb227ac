import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { builtinTools, createPolicy, createRuntime, defineTool, z } from "../dist/tools.js";
import { compare, inProject, toolreel } from "./measure.js";
import { median, row } from "./report.js";

const TREE_FILES = 30_000;
const RULES = { allow: ["Bash(npm test *)", "Bash(git commit *)", "Edit(src/**)"], deny: ["Bash(rm *)"] };

export default async function benchTools({ scratch }) {
  await pipeline(scratch);
  await grep(scratch);
  longOutput(scratch);
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

async function pipeline(cwd) {
  const CALLS = 2000;
  const cases = {
    "no effects": () => [],
    "a file to write": (n) => [{ type: "write", path: `src/file-${n}.ts` }],
    "a shell command": (n) => [{ type: "shell", command: `git status && npm test -- part-${n} 2>&1 | tail -5` }],
  };
  const policy = createPolicy({ cwd, home: cwd, ...RULES, deny: [...RULES.deny, "Read(.env)"] });
  for (const [name, effectsOf] of Object.entries(cases)) {
    const tool = defineTool({
      name: "Nothing",
      description: "Does nothing.",
      inputSchema: z.object({ n: z.int() }),
      needsApproval: false,
      effects: ({ n }) => effectsOf(n),
      async *call() {
        yield { type: "result", data: "done" };
      },
    });
    const runtime = await createRuntime({ policy, tools: [tool], onEvent() {} });
    const rounds = [];
    for (let n = 0; rounds.length < 7; ) {
      const round = async () => {
        for (const end = n + CALLS; n < end; n++) {
          const result = await runtime.call({ id: `${n}`, name: "Nothing", input: { n } });
          if (result.is_error) throw new Error(result.content);
        }
      };
      rounds.push((await timed(round)) / CALLS);
    }
    row(`pipeline, ${name}`, median(rounds), "ms a call", `first round ${rounds[0].toFixed(3)} ms`, 0.2);
    await runtime.close();
  }
}

/** Copies of our dependencies' source, to stand for a large project. */
function largeTree(scratch) {
  const tree = join(scratch, "tree");
  const filter = (path) => !/\/\.(bin|cache)$|\/@(biomejs|esbuild|typescript|vscode)$/.test(path);
  let files = 0;
  for (let copy = 0; files < TREE_FILES; copy++) {
    cpSync(inProject("node_modules"), join(tree, `copy-${copy}`), { recursive: true, filter });
    files = readdirSync(tree, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()).length;
  }
  return { tree, files };
}

async function grep(scratch) {
  const { tree: cwd, files } = largeTree(scratch);
  const policy = createPolicy({ cwd, home: scratch, ...RULES, deny: ["Read(.env)"] });
  const runtime = await createRuntime({ policy, tools: builtinTools });
  const searches = [
    ["a rare word", { pattern: "AbortController", output_mode: "content" }, ["-n"]],
    ["a common word", { pattern: "function" }, ["-l"]],
    ["its lines", { pattern: "function", output_mode: "content" }, ["-n", "--max-columns=500"]],
  ];
  for (const [name, input, flags] of searches) {
    const bare = () => {
      const args = ["--no-config", "--hidden", "--no-require-git", ...flags, input.pattern, "."];
      const child = spawn(rgPath, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
      child.stdout.resume();
      return once(child, "close");
    };
    const ours = async () => {
      const result = await runtime.call({ id: name, name: "Grep", input });
      if (result.is_error) throw new Error(result.content);
    };
    const pairs = [];
    while (pairs.length < 11) pairs.push([await timed(bare), await timed(ours)]);
    const [bareMs, ourMs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    const detail = `${ourMs.toFixed(0)} ms / ${bareMs.toFixed(0)} ms`;
    row(`Grep, ${files} files, ${name}`, ourMs / bareMs, "× ripgrep", detail, 1.2);
  }
  await runtime.close();
}

function longOutput(scratch) {
  const input = JSON.stringify({ id: "1", name: "Bash", input: { command: "yes 'a line' | head -c 1073741824" } });
  const [run] = compare([toolreel("exec", "--allow", "Bash", "--cwd", scratch)], { rounds: 1, scratch, input });
  if (!readFileSync(join(scratch, "output"), "utf8").includes("Output truncated")) throw new Error("Bash did not run");
  row("exec, 1 GB of Bash output: peak memory", run.peakMb, "MB", `${run.wallMs.toFixed(0)} ms`, 200);
}
