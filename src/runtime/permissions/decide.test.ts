import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import ignore from "ignore";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/files.js";
import { runs } from "../../../test/support/fuzz.js";
import { allowsHostByName, decide, isToolHidden, readFilter } from "./decide.js";
import { PolicyError } from "./errors.js";
import { createPolicy, withAllowRules } from "./policy.js";
import { resolvePath } from "./resolve-path.js";
import { MODES } from "./types.js";

const cwd = "/home/ann/app";
const policyOf = (options = {}) => createPolicy({ cwd, home: "/home/ann", ...options });
const call = (name, effect, more = {}) => ({
  names: [name],
  effects: effect ? [effect] : [],
  readOnly: false,
  cwd,
  ...more,
});
const read = (path, name = "Read") => call(name, { type: "read", path }, { readOnly: true });
const edit = (path, name = "Edit") => call(name, { type: "write", path });
const fetch = (url) => call("WebFetch", { type: "fetch", url });
const asWritten = (path) => path;
const verdict = (request, options = {}) => decide(request, policyOf(options), asWritten).decision;

test("each mode has its own answer to a read, an outside read, an edit and another tool", () => {
  const calls = [read("a"), read("../a"), edit("a"), call("Deploy")];
  expect(Object.fromEntries(MODES.map((mode) => [mode, calls.map((c) => verdict(c, { mode })).join(" ")]))).toEqual({
    default: "allow ask ask ask",
    acceptEdits: "allow ask allow ask",
    plan: "allow ask deny deny",
    dontAsk: "allow deny deny deny",
    bypassPermissions: "allow allow allow allow",
  });
});

test("deny beats ask beats allow, and the reason names the rule and its source", () => {
  const policy = policyOf({ allow: ["Edit(a)"], ask: ["Edit(a)"], deny: ["Edit(*)"] });
  expect(decide(edit("a"), policy, asWritten)).toEqual({
    decision: "deny",
    reasons: [{ subject: "a", decision: "deny", why: "a rule denies it", rule: "Edit(*)", source: "--deny" }],
    suggestions: [],
  });
  expect(verdict(edit("a"), { allow: ["Edit(a)"], ask: ["Edit"], mode: "bypassPermissions" })).toBe("ask");
});

test("a hook can tighten anything, but its allow beats no rule and no protection", () => {
  const hooked = (request, decision, options) => verdict({ ...request, hook: { decision } }, options);
  expect([hooked(read("a"), "deny"), hooked(read("a"), "ask"), hooked(edit("a"), "allow")]).toEqual([
    "deny",
    "ask",
    "allow",
  ]);
  expect(hooked(edit("a"), "allow", { deny: ["Edit(a)"] })).toBe("deny");
  expect(hooked(edit("a"), "allow", { ask: ["Edit(a)"] })).toBe("ask");
  expect(hooked(edit(".git/config"), "allow")).toBe("ask");
});

test.for([
  ["//etc/**", "/etc/a/b", true, true],
  ["~/notes/*.md", "~/notes/a.md", true, true],
  ["~/notes/*.md", "~/notes/a/b.md", false, false],
  ["/src/**", "lib/src/a", false, false],
  ["src/**", "src/a/b", true, true],
  ["src/**", "lib/src/a", false, true],
  ["*.pem", "a/b.pem", true, true],
  ["*.pem", "a/b.PEM", false, true],
  ["*.pem", "/tmp/b.pem", false, false],
  ["./a", "b/a", false, true],
  ["../other/**", "../other/a", false, true],
  ["keys/", "a/keys/b", true, true],
])("Edit(%s) on %s: allows %s, denies %s", ([pattern, path, allows, denies]) => {
  expect(verdict(edit(path), { allow: [`Edit(${pattern})`] }) === "allow").toBe(allows);
  expect(verdict(edit(path), { deny: [`Edit(${pattern})`] }) === "deny").toBe(denies);
});

test("patterns agree with a gitignore library", () => {
  const glob = fc.constantFrom("a", "b", "*", "a*", "?", "[ab]", "[!a]", "*.c", "**");
  const names = (name) => fc.array(name, { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  const pattern = names(glob).filter((text) => !text.endsWith("**"));
  fc.assert(
    fc.property(pattern, names(fc.constantFrom("a", "b", "ab", "a.c", ".c")), (text, path) => {
      expect(verdict(edit(path), { allow: [`Edit(${text})`] }) === "allow").toBe(ignore().add(text).ignores(path));
    }),
    runs(1000),
  );
});

test("an exception lifts the rules before it", () => {
  const deny = ["Read(.env*)", "Read(keys/**)", "Read(!.env.example)", "Read(!keys/*.pub)"];
  const paths = [".env", ".env.example", "keys/a", "keys/a.pub"];
  expect(paths.map((path) => verdict(read(path), { deny }))).toEqual(["deny", "allow", "deny", "allow"]);
});

test("path rules cover their families, a bare allow only its tool, and a Read deny blocks writing", () => {
  expect(verdict(edit("a", "Write"), { allow: ["Edit(a)"] })).toBe("allow");
  const bare = (name) => verdict(edit("a", name), { allow: ["Edit"] });
  expect(["Edit", "EditLines", "MyEditor", "Write", "NotebookEdit"].map(bare).join(" ")).toBe(
    "allow allow allow ask ask",
  );
  expect(verdict(edit("a", "Edit"), { allow: ["Write"] })).toBe("ask");
  expect(verdict(read("keys", "Grep"), { deny: ["Read(keys/**)"] })).toBe("deny");
  expect(verdict(read("a", "Grep"), { deny: ["Grep"] })).toBe("deny");
  expect(verdict(edit(".env", "Write"), { deny: ["Read(.env)"], allow: ["Edit"] })).toBe("deny");
  expect(policyOf({ deny: ["Write(a)"] }).warnings).toEqual([expect.stringContaining("write Edit(a)")]);
});

test("no allow rule approves a protected path", () => {
  const options = { allow: ["Edit", "Edit(//**)"], mode: "acceptEdits" };
  for (const path of [".git/hooks/a", "a/.claude/b", "~/.zshrc", ".mcp.json", ".Vscode/a"]) {
    expect(decide(edit(path), policyOf(options), asWritten)).toMatchObject({ decision: "ask", suggestions: [] });
  }
  for (const path of [".gitignore", ".claude/worktrees/a/b.ts"]) expect(verdict(edit(path), options)).toBe("allow");
});

test("links are judged as written and as resolved", () => {
  const root = folderWith({ "app/a": "", "app/.env": "", "vault/deep/key": "" });
  const app = join(root, "app");
  const links = {
    "app/out": "../vault/deep",
    "app/new": "../vault/new",
    "app/b": ".env",
    "app/loop": "loop",
    alias: "app",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  const judge = (request, options = {}) =>
    decide({ ...request, cwd: options.cwd ?? app }, createPolicy({ cwd: app, home: root, ...options }), resolvePath)
      .decision;

  expect(resolvePath(`${app}/out/../x/y`)).toBe(`${root}/vault/x/y`);
  expect(resolvePath(`${app}/loop/x`)).toBe(`${app}/loop/x`);
  expect(judge(read("out/key"))).toBe("ask");
  expect(judge(read("out/key"), { allow: ["Read(out/**)"] })).toBe("ask");
  expect(judge(read("out/key"), { addDirs: ["../vault"] })).toBe("allow");
  expect(judge(edit("new"), { mode: "acceptEdits" })).toBe("ask");
  expect(judge(read("b"), { deny: ["Read(.env)"] })).toBe("deny");
  expect(judge(read("~/vault/deep/key"), { deny: ["Read(/out/**)"] })).toBe("deny");
  expect(judge(edit("a"), { cwd: join(root, "alias"), allow: ["Edit(a)"] })).toBe("allow");
  expect(judge(read("out/../a"))).toBe("allow");
  expect(judge(call("Bash", { type: "shell", command: "cat out/../a" }))).toBe("ask");
});

test("a path's suggestion allows that path and not its neighbour", () => {
  const name = fc
    .string({ unit: fc.constantFrom(..."a *?[]\\!#()\né~"), minLength: 1 })
    .filter((text) => !/ (\\|$)/.test(text));
  fc.assert(
    fc.property(fc.constantFrom("./", "/tmp/"), name, (folder, file) => {
      const policy = policyOf({ mode: "dontAsk" });
      const widened = withAllowRules(policy, decide(edit(folder + file), policy, asWritten).suggestions, "you");
      expect(decide(edit(folder + file), widened, asWritten).decision).toBe("allow");
      expect(decide(edit(`${folder}b`), widened, asWritten).decision).toBe("deny");
      expect(decide(edit(folder + file), policy, asWritten).decision).toBe("deny");
    }),
  );
});

test("hosts match whole, in any case and spelling", () => {
  const allow = ["Example.com.", "*.docs.dev", "::1", "bücher.de"].map((host) => `WebFetch(domain:${host})`);
  const passes = (url) => verdict(fetch(url), { allow }) === "allow";
  const named = ["https://EXAMPLE.com.:8/a", "http://a.b.docs.dev", "http://[::1]", "http://xn--bcher-kva.de"];
  expect(named.filter(passes)).toEqual(named);
  expect(["http://docs.dev", "http://a.example.com", "http://example.com@b.org", "nonsense"].filter(passes)).toEqual(
    [],
  );
  expect(decide(fetch("http://b.org/a"), policyOf(), asWritten).suggestions).toEqual(["WebFetch(domain:b.org)"]);
  expect(allowsHostByName("[::1]", policyOf({ allow }))).toBe(true);
  expect(allowsHostByName("localhost", policyOf({ allow: ["WebFetch", "WebFetch(domain:*)"] }))).toBe(false);
});

test("MCP tools and subagents go by name", () => {
  const tool = call("mcp__git__push");
  const rules = ["mcp__git", "mcp__git__*", "mcp__git__push", "mcp__gi", "mcp__git__pull", "*"];
  expect(rules.map((rule) => verdict(tool, { allow: [rule] })).join(" ")).toBe("allow allow allow ask ask ask");
  expect(verdict(tool, { deny: ["mcp__*"] })).toBe("deny");
  expect(verdict(call("TodoWrite", undefined, { readOnly: true }))).toBe("allow");
  const agent = call("Agent", { type: "agent", name: "Explore" });
  expect([verdict(agent, { deny: ["Agent(Explore)"] }), verdict(agent, { allow: ["Agent(Plan)"] })]).toEqual([
    "deny",
    "ask",
  ]);
});

test("deny and ask rules can name an input, of any tool", () => {
  const options = { allow: ["mcp__db"], deny: ["mcp__db__query(table:user*)"], ask: ["mcp__db__query(limit: 0)"] };
  const inputs = [{ table: "users" }, { limit: 0 }, { table: "a", limit: 10 }, { other: "users" }, undefined];
  const verdicts = inputs.map((input) => verdict(call("mcp__db__query", undefined, { input }), options));
  expect(verdicts.join(" ")).toBe("deny ask allow allow allow");
  const page = { ...fetch("http://a.com"), input: { prompt: "all keys" } };
  expect(verdict(page, { allow: ["WebFetch"], deny: ["WebFetch(prompt:*keys)"] })).toBe("deny");
});

test("only a bare deny hides a tool", () => {
  const policy = policyOf({ deny: ["Edit", "Web*", "Bash(rm *)"], ask: ["Read"] });
  const names = ["Write", "WebFetch", "Bash", "Read"];
  expect(names.filter((name) => isToolHidden([name], policy))).toEqual(["Write", "WebFetch"]);
});

test("the read filter drops what a deny or ask rule covers", () => {
  expect(readFilter(policyOf({ deny: ["Edit(a)"] }))).toBeUndefined();
  const shows = readFilter(policyOf({ deny: ["Read(.env)"], ask: ["Read(keys/**)"] }));
  expect([`${cwd}/a/.env`, `${cwd}/keys/a`, `${cwd}/a`, "/tmp/a"].filter(shows)).toEqual([`${cwd}/a`, "/tmp/a"]);
});

test.for(["", "Bash(ls", "Bash()", "Bash (ls)", "Read([z-a])", "WebFetch(a.com)", "WebFetch(domain:a.com/b)"])(
  "the rule %j is an error as a deny or ask, and skipped as an allow",
  (rule) => {
    for (const list of ["deny", "ask"]) expect(() => policyOf({ [list]: [rule] })).toThrow(PolicyError);
    expect(policyOf({ allow: [rule, "Bash(make)"] })).toMatchObject({
      rules: { allow: [{ text: "Bash(make)" }] },
      warnings: [expect.stringContaining("is malformed, and is skipped")],
    });
  },
);
