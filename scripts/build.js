// Bundles the source, because loading dozens of small modules would cost more than showing a short session.
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { buildChunks } from "./build-chunks.js";
import { buildPage } from "./build-page.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const run = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
await buildChunks();
chmodSync("dist/toolreel.cjs", 0o755);

await buildPage();

const wasmFlags = ["-O3", "--noAssert", "--runtime", "stub", "--enable", "simd"];
run(
  "node_modules/assemblyscript/bin/asc.js",
  "src/agents/claude-code/skim/skim.as.ts",
  "-o",
  "dist/skim.wasm",
  ...wasmFlags,
);

// Last, because scripts/setup.js takes the types as the sign of a finished build.
run("node_modules/typescript/bin/tsc", "--noCheck");
keepPublicTypes();

/** Nine in ten of the declarations are out of any entry's reach. */
function keepPublicTypes() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? resolve(types) : [])));
  for (const path of reached) {
    for (const [, imported] of readFileSync(path, "utf8").matchAll(/(?:from |import\(?\s?)"(\.[^"]+)\.js"/g))
      reached.add(resolve(dirname(path), `${imported}.d.ts`));
  }
  for (const name of readdirSync("dist/types", { recursive: true })) {
    const path = resolve("dist/types", name);
    if (!reached.has(path) && ![...reached].some((each) => each.startsWith(path + sep)))
      rmSync(path, { recursive: true, force: true });
  }
}
