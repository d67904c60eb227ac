// Bundles the source, because loading dozens of small modules would cost more than showing a short session.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { version } = JSON.parse(readFileSync("package.json", "utf8"));

rmSync("dist", { recursive: true, force: true });
const common = { bundle: true, packages: "external", platform: "node", target: "node20.19", logLevel: "warning" };
await build({ ...common, entryPoints: ["src/index.ts"], outdir: "dist", format: "esm" });
// The command is CommonJS, which starts without Node's ES module loader. Its `import()`s still run only when reached.
await build({
  ...common,
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/toolreel.cjs",
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { PACKAGE_VERSION: JSON.stringify(version), "import.meta.url": "__filename" },
});
chmodSync("dist/toolreel.cjs", 0o755);

const run = (...args) => execFileSync(process.execPath, args, { stdio: "inherit" });
run(
  "node_modules/assemblyscript/bin/asc.js",
  ...[
    "src/readers/skim/skim.as.ts",
    "-o",
    "dist/skim.wasm",
    "-O3",
    "--noAssert",
    "--runtime",
    "stub",
    "--enable",
    "simd",
  ],
);
run("node_modules/typescript/bin/tsc", "--noCheck");
