// Bundles the web page into one script and one style sheet, which the server and an export put inline.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** The adapters need Node, so the page gets only their tables of tools. A folder is named by its agent's id. */
const agentPresenters = {
  name: "agent-presenters",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^#agent-presenters$/ }, ({ path }) => ({ path, namespace: "agents" }));
    onLoad({ filter: /./, namespace: "agents" }, () => {
      const ids = readdirSync("src/agents").filter((id) => existsSync(`src/agents/${id}/tools.ts`));
      const lines = ids.map(
        (id, at) => `import { tools as of${at} } from "./agents/${id}/tools.js"; set("${id}", of${at});`,
      );
      const table = 'import { setAgentPresenters as set } from "./render/presenters/table.js";';
      return { contents: [table, ...lines].join("\n"), resolveDir: "src" };
    });
  },
};

const OPTIONS = {
  bundle: true,
  minify: true,
  target: ["chrome120", "firefox121", "safari17.2"],
  legalComments: "none",
  logLevel: "warning",
};

const bundled = async (contents, options) =>
  (await build({ ...OPTIONS, ...options, stdin: { contents, resolveDir: "." }, write: false })).outputFiles[0].text;

/** Each stands by itself between two marks, so that an export can leave it out. */
async function grammars() {
  const list = await bundled('export { GRAMMARS } from "./src/render/highlight.ts";', { format: "esm" });
  const { GRAMMARS } = await import(`data:text/javascript,${encodeURIComponent(list)}`);
  const parts = Object.keys(GRAMMARS).map(async (name) => {
    const code = await bundled(`import it from "highlight.js/lib/languages/${name}"; grammars.${name} = it;`);
    return `/*grammar ${name}*/${code}/*end of grammar*/`;
  });
  return `"use strict";var grammars={};${(await Promise.all(parts)).join("")}`;
}

export async function buildPage() {
  const { metafile } = await build({
    ...OPTIONS,
    entryPoints: { page: "src/apps/web/main.tsx" },
    outdir: "dist",
    metafile: true,
    plugins: [agentPresenters],
    define: { "process.env.NODE_ENV": '"production"' },
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const licences = [...new Set(folders)].map((folder) => {
    const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `/*! ${folder.replace("node_modules/", "")}\n${readFileSync(`${folder}/${file}`, "utf8")}*/\n`;
  });
  // An HTML parser would take `<!--` in an inline script for markup, and change line ends, which breaks its hash.
  const script = ((await grammars()) + readFileSync("dist/page.js", "utf8")).replaceAll("<!--", "\\x3c!--");
  writeFileSync("dist/page.js", script + licences.join("").replaceAll("\r", ""));
}
