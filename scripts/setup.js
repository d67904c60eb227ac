// Installs and builds whatever is missing or out of date. It runs before anything is installed, so it uses Node alone.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(purpose, command, args, options) {
  console.error(`${purpose}…`);
  // Standard output is kept for the command that comes after the set-up.
  const { status } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // Without warnings, as secretlint's rules ask for Node 22. They are bundled, and the tests run them on Node 20 too.
  const command = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  run("Installing dependencies", command, [], { shell: true });
}

const sources = readdirSync(join(root, "src"), { recursive: true })
  .filter((path) => /\.(tsx?|css)$/.test(path) && !path.endsWith(".test.ts"))
  .map((path) => join("src", path));
const built = modified("dist/types/index.d.ts");
const builders = ["build.js", "build-chunks.js", "build-page.js"].map((name) => join("scripts", name));
if ([...sources, ...builders, "package.json"].some((path) => modified(path) > built)) {
  run("Building", process.execPath, ["scripts/build.js"]);
}
