import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { eventually, openPage } from "./support/browser.js";
import { call, result, user } from "./support/claude.js";
import { environment, parseLines, toolreel, toolreelAsync } from "./support/cli.js";
import { folderWith, inProject, logFile, write } from "./support/files.js";
import { serve } from "./support/serve.js";
import { inTerminal } from "./support/terminal.js";

const EXAMPLE = inProject("examples/plugin");
const LOG = join(EXAMPLE, "logs/brew-7.jsonl");
const SAMPLE = readFileSync(LOG, "utf8");
const PLUGIN = ["--plugin", EXAMPLE];

/** A user whose configuration names a copy of the example, and who has its sample where Kettle keeps logs. */
function kettleUser(files = {}) {
  const home = folderWith({
    ".config/toolreel/config.json": '{"plugins": ["./kettle"]}',
    ".kettle/logs/brew-7.jsonl": SAMPLE,
    ...files,
  });
  const plugin = join(home, ".config/toolreel/kettle/index.js");
  cpSync(join(EXAMPLE, "index.js"), plugin);
  const run = (...args) => toolreel(args, { cwd: home, env: { HOME: home } });
  const ok = (...args) => {
    const { status, stdout, stderr } = run(...args);
    expect(status, stderr).toBe(0);
    expect(stderr).not.toContain("plugin");
    return stdout;
  };
  const edit = (old, text) => write(plugin, readFileSync(plugin, "utf8").replace(old, text));
  return { home, run, ok, edit };
}

/** Enough bytes to start the index's workers. */
const manyLogs = () =>
  Object.fromEntries(
    Array.from({ length: 12 }, (_, n) => [
      `.kettle/logs/big-${n}.jsonl`,
      SAMPLE.replaceAll("brew-7", `big-${n}-brew`)
        .replaceAll("use-", `use-${n}-`)
        .replace("Saved", "pad ".repeat(250_000)),
    ]),
  );

const deployLog = (input = { service: "shop", target: "staging" }) =>
  logFile([user("Ship"), call("d", "Deploy", input), result("d", "Live")]);
const moduleWith = (code, name = "plugin.mjs") => join(folderWith({ [name]: code }), name);

describe("the example", () => {
  test("works in every command that reads", () => {
    const { ok, home } = kettleUser();
    expect(ok("show", "brew-7")).toContain("● Deploy(shop to staging)\n  └ Live at https://staging.teashop.example\n");
    expect(ok("show", "latest", "--tools", "full")).toContain("    Step 2: upload\n");
    expect(ok("show", "latest", "--tools", "summary")).toContain("[used 4 tools: Shell 2x, Create 1x, Deploy 1x]");
    expect(parseLines(ok("list", "--agent", "kettle", "--json"))).toMatchObject([
      { id: "brew-7", agent: "kettle", calls: 4, errors: 1, inputTokens: 25_000 },
    ]);
    expect(ok("search", "cannot", "find")).toContain("✗ Shell(npm test)");
    expect(ok("stats", "--by", "agent")).toMatch(/kettle.*\$0\.08/);
    expect(ok("explain", "brew-7", "--json")).toContain('"inputTokens":25000');
    expect(ok("diff", "brew-7")).toContain("+++ b/oolong.js\n@@ -0,0 +1,1 @@\n+export const price = 420;\n");
    expect(ok("export", "brew-7", "--format", "markdown", "-o", "-")).toContain("<b>Shell</b> <code>npm test</code>");
    expect(ok("completions", "bash")).toMatch(/--agent "\*\) offers="[^"]*kettle/);
    expect(ok("list", "--help")).toContain("kettle");

    const shown = ok("show", "brew-7");
    for (const tools of ["full", "compact"]) {
      ok("export", "brew-7", "--tools", tools, "--no-redact", "-o", `${tools}.jsonl`);
      expect(ok("show", `${tools}.jsonl`)).toBe(shown);
    }
    ok("archive");
    rmSync(join(home, ".kettle"), { recursive: true });
    expect(ok("show", "brew-7")).toBe(shown);
  });

  test("works in the index's workers", () => {
    const { ok } = kettleUser(manyLogs());
    expect(ok("stats", "--json")).toContain(`"inputTokens":${13 * 25_000}`);
    expect(ok("search", "--tool", "sh", "FAIL", "--all").match(/Shell\(npm test\)/g)).toHaveLength(13);
  });

  test("works in the picker and the viewer", async (context) => {
    const terminal = inTerminal(context, PLUGIN, {
      rows: 40,
      env: { HOME: folderWith({ ".kettle/logs/a.jsonl": SAMPLE }) },
    });
    await terminal.shows(/Add the oolong price.*Shell 2x/s);
    terminal.type("\r");
    await terminal.shows(/Deploy\(shop to staging\)\n.*Live at https/);
  });

  async function checkSessionPage({ page, transcript }) {
    await transcript.getByText("Shell ×2, Create ×1, Deploy ×1").waitFor();
    await transcript.getByText("Live at https://staging.teashop.example").waitFor();
    await transcript.getByRole("button", { name: /Deploy\s*shop to staging/ }).click();
    await transcript.getByText("Step 3: switch over").waitFor();
    for (const [tab, words] of [
      ["Timeline", /Shell.*Create.*Deploy/s],
      ["Changes", /export const price = 420;/],
    ]) {
      await page.getByRole("link", { name: tab }).click();
      await eventually(() => page.locator(".pane:not([inert])").innerText()).toMatch(words);
    }
  }

  test("works in the served page", async (context) => {
    const { url } = await serve([...PLUGIN, "--root", join(EXAMPLE, "logs")]);
    const opened = await openPage(context, url);
    await opened.page.getByRole("searchbox").fill("cannot find");
    await opened.page.locator(".hit", { hasText: "Shell" }).click();
    await checkSessionPage(opened);
  });

  test("works in an export, which holds none of its code", async (context) => {
    const path = join(folderWith(), "export.html");
    expect(toolreel(["export", LOG, ...PLUGIN, "--tools", "full", "-o", path]).status).toBe(0);
    expect(readFileSync(path, "utf8")).not.toContain("an unknown address");
    await checkSessionPage(await openPage(context, pathToFileURL(path).href, { offline: true }));
  });
});

test("an export's presenters see only what is redacted and chosen", () => {
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  const plugin = moduleWith(`export const presenters = { Deploy: {
    label: ({ target }) => target.toUpperCase(),
    views: [{ fields: ["note"], render: ({ note }) => [{ spans: [{ text: note.toUpperCase() }] }] }],
  } }`);
  const log = deployLog({ target: `to ${secret}`, note: `private ${secret}` });
  const html = (tools) => {
    const { stdout, stderr } = toolreel([
      "export",
      log,
      "--plugin",
      plugin,
      "--format",
      "html",
      "-o",
      "-",
      "--tools",
      tools,
    ]);
    expect(stderr).not.toContain("plugin");
    return /id="session">(.*?)<\/script>/s.exec(stdout)[1];
  };
  expect(html("full")).toContain("PRIVATE ");
  expect(html("full")).not.toMatch(/a1B2c3/i);
  expect(html("compact")).not.toMatch(/a1B2c3|private/i);
  expect(html("summary")).not.toMatch(/a1B2c3|private|"TO /i);
});

test("the index follows edits of a plugin, of the files that it imports, and its removal", () => {
  const { ok, edit, home } = kettleUser({
    ".claude/projects/p/s.jsonl": [
      user("Ship"),
      call("d", "mcp__shop__deploy", { service: "cart" }),
      result("d", "Up"),
    ],
  });
  const config = (plugins) => write(join(home, ".config/toolreel/config.json"), JSON.stringify({ plugins }));
  config([]);
  expect(ok("search", "Up")).toContain("mcp__shop__deploy(service: cart)");
  expect(ok("list")).not.toContain("kettle");

  config(["./kettle"]);
  expect(ok("search", "Up", "--agent", "claude")).toContain("Deploy(cart to undefined)");
  expect(ok("list")).toContain("Add the oolong price");

  const words = join(home, ".config/toolreel/kettle/words.js");
  write(words, 'export const start = "One"');
  edit(/^/, 'import { start } from "./words.js";\n');
  edit('kind: "prompt", text: record.text', 'kind: "prompt", text: start + record.text');
  expect(ok("list")).toContain("OneAdd the oolong");
  write(words, 'export const start = "Two"');
  expect(ok("list")).toContain("TwoAdd the oolong");

  config([]);
  expect(ok("search", "Up")).toContain("mcp__shop__deploy(service: cart)");
  expect(ok("list", "--root", join(home, ".kettle"))).not.toContain("oolong");
});

describe("a module", () => {
  const presenter = '{ label: (input) => "to " + input.target }';
  test.for([
    ["a.mjs", `export default { presenters: { Deploy: ${presenter} } }`],
    ["a.js", `export const presenters = { Deploy: ${presenter} }`],
    ["a.mjs", `await 0; export default { presenters: { Deploy: ${presenter} } }`],
    ["a.cjs", `module.exports = { presenters: { Deploy: ${presenter} } }`],
    ["a.js", `exports.default = { presenters: { Deploy: ${presenter} } }`],
    ["a.mjs", `import { registerPresenter } from "toolreel"; registerPresenter("Deploy", ${presenter})`],
    ["a.cjs", `require("toolreel").registerPresenter("Deploy", ${presenter})`],
    ["a.mjs", `setInterval(() => {}, 1000); console.log("Hi"); export const presenters = { Deploy: ${presenter} }`],
  ])("may be %s with %s", ([name, code]) => {
    const { status, stdout, stderr } = toolreel(["show", deployLog(), `--plugin=${moduleWith(code, name)}`]);
    expect([status, stdout]).toEqual([0, "❯ Ship\n\n● Deploy(to staging)\n  └ Live\n"]);
    expect(stderr).toMatch(/^(Hi\n)?$/);
  });

  const agent = `{ id: "tiny", formats: [{ recognises: (record) => record.tiny, createReader: ({ emit }) => ({
    read: ({ tiny }) => emit({ type: "block", block: { kind: "tool_call", id: "1", name: tiny, status: "ok", result: "Done" } }),
  }) }] }`;
  test.for([`export default ${agent}`, `import { registerAgent } from "toolreel"; registerAgent(${agent})`])(
    "may give a bare adapter: %s",
    (code) => {
      const args = [logFile([{ tiny: "Wave" }]), "--json", "--plugin", moduleWith(code)];
      expect(parseLines(toolreel(["show", ...args]).stdout)).toMatchObject([
        { name: "Wave", agent: "tiny", status: "ok", result: "Done" },
      ]);
    },
  );

  test("may be the library's example of a presenter", () => {
    const { stdout } = toolreel(["--plugin", inProject("examples/library/add-a-presenter.js"), "show", deployLog()]);
    expect(stdout).toBe("❯ Ship\n\n● Deploy(shop to staging)\n  └ Live\n");
  });

  test("is found from the configuration's folder or the home, and never in a project", () => {
    const labels = (label) => `export const presenters = { Deploy: { label: () => "${label}" } }`;
    const home = folderWith({
      "mine.mjs": labels("home"),
      "project/.own/node_modules/mine/package.json": '{"type": "module", "exports": {".": {"import": "./main.js"}}}',
      "project/.own/node_modules/mine/main.js": labels("package"),
      "project/node_modules/theirs/index.js": labels("project"),
      "project/theirs/index.js": labels("project"),
      "project/near.mjs": labels("project"),
      "project/config.json": '{"plugins": ["./near.mjs"]}',
    });
    const cwd = join(home, "project");
    const labelWith = (plugins, ...args) => {
      write(join(cwd, ".own/config.json"), JSON.stringify({ plugins }));
      const env = { HOME: home, TOOLREEL_HOME: join(cwd, ".own"), NODE_PATH: join(cwd, "node_modules") };
      return /Deploy\((.*)\)/.exec(toolreel(["show", deployLog(), ...args], { cwd, env }).stdout)[1];
    };
    expect(labelWith(["~/mine.mjs"])).toBe("home");
    expect(labelWith(["mine"])).toBe("package");
    expect(labelWith(["theirs", "near.mjs", "./near.mjs"], "--plugin", "theirs")).toBe("…");
    expect(labelWith(["mine"], "--plugin", "near.mjs")).toBe("project");
  });

  test("is named again in the command that search suggests", () => {
    const { stdout } = toolreel(["search", "upload", "--root", LOG, "--plugin", "examples/plugin"], {
      cwd: inProject(""),
    });
    expect(stdout).toContain(" --at use-4 --plugin examples/plugin\n");
  });

  test("may keep its sessions in a store, and is named if that fails", () => {
    const plugin = moduleWith(`
      import { readFileSync } from "node:fs";
      import kettle from ${JSON.stringify(pathToFileURL(join(EXAMPLE, "index.js")))};
      const read = (path) => JSON.parse(readFileSync(path, "utf8"));
      export default { ...kettle.agents[0], stores: [{
        name: /\\.pot$/g,
        recognises: () => true,
        list: (path) => Object.keys(read(path)).map((id) => ({ id, revision: "1", modified: 0, size: 1 })),
        open: (path, id) => ({ *readOn() { for (const [at, each] of read(path)[id].entries()) yield { ...each, key: "" + at } } }),
      }] }`);
    const root = folderWith({ "a.pot": JSON.stringify({ "brew-7": parseLines(SAMPLE) }) });
    const run = (...args) => toolreel([...args, "--root", root, "--plugin", plugin]);
    expect(run("show", "brew-7").stdout).toContain("● Shell(npm test)");

    write(join(root, "b.pot"), "cracked");
    write(join(root, "c.pot"), '{"lost": 5}');
    const { status, stdout, stderr } = run("list");
    expect([status, stdout]).toEqual([0, expect.stringContaining("brew-7")]);
    expect(stderr.match(/has a fault.*/g)).toEqual([expect.stringContaining("stores[0].list() threw")]);
  });

  test("is not loaded from the words after --", () => {
    const plugin = moduleWith('console.log("Loaded")');
    expect(toolreel(["search", "--root", deployLog(), "--", "--plugin", plugin]).stderr).not.toContain("Loaded");
  });
});

describe("a broken plugin is named once, and the rest goes on", () => {
  const register = 'import { registerPresenter } from "toolreel"; registerPresenter("sh", { name: "Half" });';
  test.for([
    [undefined, "there is no module at"],
    ["export default {\n a b }", /Unexpected identifier.*plugin\.mjs:2/],
    ['import "no-such-package"', "no-such-package"],
    [`${register} throw new Error("No \\x1b[2Jtea")`, "No tea"],
    ["throw {}", "no reason given"],
    ["export default 5", "neither exports nor registers"],
    ['export default { presenters: { sh: { label: "x" } } }', "presenters.sh.label must be a function"],
    ['export default { id: "$(x)" }', "agents[0].id must be a word"],
    [
      'export default { agents: [{ id: "codex" }], presenters: { sh: { name: "Half" } } }',
      "already an agent named codex",
    ],
    ['export default { id: "entire" }', "already an agent named entire"],
    ['export default { id: "mine", aliases: ["claude"] }', "already an agent named claude"],
    ["setInterval(() => {}, 1000); await new Promise(() => {})", "did not finish loading"],
    ["for (;;);", "did not finish loading"],
  ])("%s", async ([code, cause]) => {
    const path = code ? moduleWith(code) : join(folderWith(), "gone.js");
    const { status, stdout, stderr } = await toolreelAsync([
      "--plugin",
      path,
      "show",
      LOG,
      ...PLUGIN,
      "--plugin",
      path,
    ]);
    expect(status).toBe(0);
    expect(stdout).toContain("● Shell(npm test)");
    expect(stderr.split("\n")).toEqual([expect.stringContaining(`the plugin ${path} is left out: `), ""]);
    expect(stderr).toMatch(cause);
  });

  test("a configuration that cannot be read", () => {
    const env = { TOOLREEL_HOME: folderWith({ "config.json": '{"plugins": "a.js"}' }) };
    expect(toolreel(["show", deployLog()], { env })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("config.json: it must be"),
    });
  });

  const fail = 'throw new Error("Spilt")';
  test.for([
    ["roots: (env) => [", `roots: (env) => [5, `, "roots()[0] must be a path", ["list"]],
    ["formats: [log]", `formats: [{ ...log, recognises() { ${fail} } }, log]`, "recognises() threw: Spilt"],
    ["formats: [log]", "formats: [{ ...log, createReader: () => 5 }]", "createReader() must be an object", ["list"]],
    ["const { event,", `if (record.event === "say") ${fail}; const { event,`, "read() threw: Spilt"],
    ["read(record) {", `async end() { ${fail} }, read(record) {`, "end() must not be async"],
    ['kind: "text"', 'kind: "prose"', "block.kind must be one of"],
    ["text: record.text, responseId", "text: { a: 1 }, responseId", "block.text has a wrong value"],
    ["cacheReadTokens: 0", "cacheReadTokens: 1n", "BigInt"],
    ["label: ({ file }) => file", `label() { ${fail} }`, "tools.put.label() threw: Spilt"],
    ["label: ({ file }) => file", "label: (input) => input", "label() must be a string"],
    ['[{ type: "write", path: file }]', '"write"', "actions() must be a list"],
    ['name: "Create",', `ended(call, outcome) { outcome.result = 5 },`, "result has a wrong value"],
    ["indent: 0", "indent: -1", "render()[0].indent must be"],
    ['"code"', '"x\\" onclick"', "style must be one of"],
  ])("%s as %s", ([old, text, cause, args = ["show", LOG, "--tools", "full"]]) => {
    const { run, edit } = kettleUser();
    edit(old, text);
    const { status, stdout, stderr } = run(...args);
    expect(status, stderr).toBe(0);
    expect(stderr.match(/.*the plugin.*/g)).toEqual([expect.stringContaining("the plugin ./kettle has a fault: ")]);
    expect(stderr).toContain(cause);
    if (args[0] === "show") expect(stdout).toContain("● Shell(npm test)");
  });

  test("in workers too", () => {
    const { run, edit } = kettleUser(manyLogs());
    edit(/^/, 'import { isMainThread } from "node:worker_threads"; console.log("Loading");\n');
    edit("const { event,", `if (!isMainThread && record.event === "done") ${fail}; const { event,`);
    const { status, stdout, stderr } = run("stats", "--json", "--plugin", "./gone.js");
    expect(status).toBe(0);
    expect(stdout).toContain(`"inputTokens":${13 * 25_000}`);
    expect(stderr.split("\n")).toEqual([
      "Loading",
      expect.stringContaining("./gone.js is left out"),
      expect.stringMatching(/\.\/kettle has a fault: .*Spilt/),
      "",
    ]);
  });
});

test("a plugin's text stays text", async (context) => {
  const text = "<img src=x>\\x1b]0;title\\x07\\x1b[2J!";
  const plugin = moduleWith(`export const presenters = { Deploy: {
    name: "${text}", label: () => "${text}", result: () => "${text}",
    views: [{ fields: [], render: () => [{ marker: { text: "${text}" }, spans: [{ text: "${text}" }] }] }],
  } }`);
  const log = deployLog();
  for (const tools of ["summary", "compact", "full"]) {
    const { stdout } = toolreel(["show", log, "--plugin", plugin, "--tools", tools]);
    expect(stdout).toContain("<img src=x>!");
    expect(stdout).not.toContain("\x1b");
  }
  const { page, transcript } = await openPage(context, (await serve([log, "--plugin", plugin])).url);
  await transcript.getByRole("button", { name: /<img src=x>!\s*<img src=x>!/ }).click();
  await transcript.getByText("Live").waitFor();
  expect(await page.locator("img").count()).toBe(0);
});

test("a library user's agent is read and listed", () => {
  const code = `import { listSessions, registerAgent } from "toolreel";
    import plugin from "./examples/plugin/index.js";
    plugin.agents.forEach(registerAgent);
    console.log((await listSessions({ roots: ["examples/plugin/logs"] }))[0].agent);`;
  const options = { cwd: inProject(""), env: environment(), encoding: "utf8" };
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", code], options)).toBe("kettle\n");
});
