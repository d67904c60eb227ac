// Bundles the command, the library and the workers into chunks that they share.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "rolldown";

const ENTRIES = {
  main: "src/apps/main.ts",
  index: "src/index.ts",
  tools: "src/runtime/tools/index.ts",
  tags: "src/runtime/tags/index.ts",
  agent: "src/runtime/loop/index.ts",
  "script-worker": "src/runtime/script/worker.ts",
  "index-worker": "src/sessions/index/worker.ts",
  "history-worker": "src/history/worker.ts",
  "proxy-worker": "src/proxy/worker.ts",
  "recorder-worker": "src/proxy/recorder/worker.ts",
};

const PACKAGE = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;

/**
 * Each file costs a millisecond at every start, and left alone, the lazy readers would split what they share into a
 * hundred. So each of these chunks has all that its modules import, but for what an earlier one has.
 */
const CHUNKS = {
  agents: ["src/agents/registry.ts", "src/agents/reading/address.ts"],
  reading: ["src/agents/reading/read-log.ts"],
  command: ["src/apps/cli/program.ts"],
  drawing: ["src/render/printer.ts", "src/transcript/assembler.ts"],
  history: ["src/history/history.ts"],
};
/** Of `agents`, the part that the tools and the proxy need too. */
const GROUND = /src.(text|transcript|storage).[\w-]+\.ts$/;

function chunkNames(graph) {
  const withImports = (ids) => {
    const all = new Set(ids);
    for (const id of all) for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) all.add(imported);
    return [...all];
  };
  const chunks = Object.entries(CHUNKS).map(([name, paths]) => [name, withImports(paths.map((path) => resolve(path)))]);
  chunks.unshift(["ground", withImports(chunks[0][1].filter((id) => GROUND.test(id)))]);
  return new Map(chunks.reverse().flatMap(([name, ids]) => ids.map((id) => [id, name])));
}

/** Commander loads `child_process`, and `net` with it, only for subcommands that are programs. We have none. */
const withoutChildProcess = {
  name: "without-child-process",
  transform: {
    filter: { id: /node_modules.commander/ },
    handler: (code) => code.replace("require('node:child_process')", "{}"),
  },
};

/** Only their ES modules can be cut down to the few kilobytes that we use. */
const openTelemetryModules = {
  name: "opentelemetry-modules",
  resolveId: {
    filter: { id: /^@opentelemetry\/[\w-]+$/ },
    handler(name) {
      const entry = resolve(`node_modules/${name}/build/esm/index.js`);
      return existsSync(entry) ? { id: entry, moduleSideEffects: false } : null;
    },
  },
};

/** The licence of each package that has code in the chunks. */
function licencesOf(chunks) {
  const modules = chunks.flatMap((chunk) => Object.entries(chunk.modules ?? {}));
  const folders = modules.flatMap(([id, { renderedLength }]) => (renderedLength > 0 && PACKAGE.exec(id)?.[0]) || []);
  return [...new Set(folders)].sort().map((folder) => {
    const { name, license, homepage } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    const texts = files.map((file) => readFileSync(`${folder}/${file}`, "utf8"));
    return [name, ...(texts.length > 0 ? texts : [`${license}. See ${homepage}`])].join("\n\n");
  });
}

export async function buildChunks() {
  const { version, dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  // A development dependency that the source imports is bundled: it loads faster, and users install only what we use of it.
  const packages = Object.keys(dependencies);
  const common = {
    platform: "node",
    transform: { target: "node20.19", define: { PACKAGE_VERSION: JSON.stringify(version) } },
  };
  let names;
  const name = (id, graph) => {
    names ??= chunkNames(graph);
    return names.get(id);
  };
  const { output } = await build({
    ...common,
    input: ENTRIES,
    external: (id) => packages.some((name) => id === name || id.startsWith(`${name}/`)),
    plugins: [withoutChildProcess, openTelemetryModules],
    preserveEntrySignatures: "allow-extension",
    // A plugin that imports the library shares the command's tables.
    output: {
      dir: "dist",
      comments: { jsdoc: false },
      codeSplitting: { groups: [{ name, debugName: "shared" }], includeDependenciesRecursively: false },
    },
  });
  writeFileSync("dist/LICENSES.txt", licencesOf(output).join("\n\n"));
  await build({
    ...common,
    input: "src/apps/launch.ts",
    external: ["./main.js"],
    output: { file: "dist/toolreel.cjs", format: "cjs" },
  });
}
