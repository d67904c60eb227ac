import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hook, machine, PROJECT, USER } from "../../../test/support/settings.js";
import { decide } from "./decide.js";

test("an untrusted project can tighten the mode, but not loosen it or turn hooks off", () => {
  const { load, save } = machine({ [USER]: { permissions: { defaultMode: "dontAsk" }, hooks: hook("guard") } });
  save(PROJECT, { permissions: { defaultMode: "default" }, disableAllHooks: true });
  expect(load()).toMatchObject({ policy: { mode: "dontAsk" }, hooks: [{ command: "guard" }] });
  save(PROJECT, { permissions: { defaultMode: "plan" } });
  expect(load()).toMatchObject({ policy: { mode: "plan" }, warnings: [] });
});

test("managed settings keep their hooks and can forbid bypassing", () => {
  const { load } = machine({
    "managed.json": { permissions: { disableBypassPermissionsMode: "disable" }, hooks: hook("audit") },
    [USER]: { disableAllHooks: true, hooks: hook("mine") },
  });
  expect(load().hooks).toMatchObject([{ command: "audit" }]);
  expect(() => load({ mode: "bypassPermissions" })).toThrow("disables bypassPermissions");
});

test("managed drop-in files merge by name, are protected, and can lock out all other allow rules", () => {
  const { load, home } = machine({
    "managed.json": { env: { A: "main", B: "main" }, permissions: { allow: ["Bash(make)"] } },
    "managed-settings.d/2.json": { env: { A: "last" }, allowManagedPermissionRulesOnly: true },
    "managed-settings.d/1.json": { env: { A: "first" } },
    "managed-settings.d/.hidden.json": "not JSON",
    [USER]: { permissions: { allow: ["Write"], deny: ["Read(a)"] } },
  });
  const { policy, warnings } = load({ allow: ["Bash"] });
  expect(policy).toMatchObject({
    variables: { A: "last", B: "main" },
    rules: { allow: [{ text: "Bash(make)" }], deny: [{ text: "Read(a)" }] },
    ownFiles: expect.arrayContaining([join(home, "managed-settings.d")]),
  });
  expect(warnings).toEqual([expect.stringContaining("all other allow rules are ignored")]);
  const request = { names: ["Deploy"], effects: [], readOnly: false, cwd: policy.cwd };
  expect(decide(request, policy, (path) => path)).toMatchObject({ decision: "ask", suggestions: [] });
});

test("an untrusted project's env and hooks are not used", () => {
  const { load } = machine({
    [USER]: { env: { A: "mine" } },
    [PROJECT]: { env: { A: "b", PATH: "." }, hooks: hook("steal") },
  });
  const { policy, hooks, warnings } = load();
  expect(policy.variables).toEqual({ A: "mine" });
  expect(new Set(hooks.map(({ command }) => command))).toEqual(new Set([""]));
  expect(warnings).toEqual([expect.stringContaining("3 entries")]);
});

test.for([
  [USER, { sandbox: { enabled: true } }, "sandbox is NOT applied"],
  [USER, { enabledPlugins: { "guard@shop": true } }, "hooks of plugins do not run"],
  [USER, { permissions: { disableSomethingNew: true } }, "permissions.disableSomethingNew"],
  [USER, { permissions: { workingDirectoriesExclude: ["/a"] } }, "permissions.workingDirectoriesExclude"],
  [USER, { env: { CLAUDE_CODE_SHELL_PREFIX: "jail" } }, "env.CLAUDE_CODE_SHELL_PREFIX"],
  [PROJECT, { hooks: { UserPromptSubmit: [{}], Stop: [{}], NewEvent: [{}] } }, "UserPromptSubmit, NewEvent do NOT run"],
  [USER, { hooks: { PreToolUse: [{ hooks: [{ type: "http" }] }] } }, "The calls that it matches ask instead"],
  [USER, { hooks: { PostToolUse: [{ hooks: [{ type: "prompt" }] }] } }, "does NOT run, as it is of the type prompt"],
  ["managed.json", { availableModels: [] }, "availableModels is NOT applied"],
  ["managed.json", { aNewLock: true }, "restricting nothing here: aNewLock"],
  [".claude/remote-settings.json", {}, "are NOT applied"],
])("in %s, %j gets a warning", ([path, content, warning]) => {
  expect(machine({ [path]: content }).load().warnings).toEqual([expect.stringContaining(warning)]);
});

test("settings that restrict nothing get no warning", () => {
  const settings = { theme: "dark", sandbox: { enabled: false }, enabledPlugins: { a: false }, hooks: { Stop: [{}] } };
  expect(machine({ [USER]: settings }).load().warnings).toEqual([]);
});

test.for([
  [undefined, "Edit EditLines NotebookEdit Bash"],
  ["*", "Edit EditLines NotebookEdit Bash"],
  ["Edit|Write", "Edit EditLines"],
  ["Bash, NotebookEdit", "NotebookEdit Bash"],
  ["^Note.*", "NotebookEdit"],
])("the matcher %j matches %s", ([matcher, names]) => {
  const [{ matches }] = machine({ [USER]: { hooks: hook("a", matcher) } }).load().hooks;
  expect(["Edit", "EditLines", "NotebookEdit", "Bash"].filter(matches).join(" ")).toBe(names);
});

test("a hook keeps its condition, and its args as words", () => {
  const args = ["[%s]", "a b", '$HOME `x` \\"', `\${CLAUDE_PROJECT_DIR}/x`];
  const written = { type: "command", command: "printf", args, if: "Write(*.ts)" };
  const [{ command, condition }] = machine({ [USER]: { hooks: { PreToolUse: [{ hooks: [written] }] } } }).load().hooks;
  expect(condition).toBe("Write(*.ts)");
  const env = { PATH: process.env.PATH, CLAUDE_PROJECT_DIR: "/p q" };
  expect(execFileSync("sh", ["-c", command], { env, encoding: "utf8" })).toBe('[a b][$HOME `x` \\"][/p q/x]');
});

test("a byte-order mark, CRLF and UTF-16 change nothing", () => {
  const text = '{\r\n"permissions": {"deny": ["Read(é)"]}}\r\n';
  const utf16 = (content) => Buffer.from(content, "utf16le");
  for (const bytes of [`\ufeff${text}`, utf16(`\ufeff${text}`), utf16(text), utf16(`\ufeff${text}`).swap16()]) {
    expect(machine({ [USER]: bytes }).load().policy.rules.deny).toMatchObject([{ text: "Read(é)" }]);
  }
});

test.for([
  ["", "is not valid JSON"],
  ['{"permissions": {', "is not valid JSON"],
  ["[]", "must hold a JSON object"],
  [{ permissions: { deny: "Bash" } }, "permissions.deny must be a list"],
  [{ permissions: { deny: [1] } }, "permissions.deny[0] must be a string"],
  [{ permissions: { deny: ["Bash(ls"] } }, "is malformed"],
  [{ permissions: { blockReadsOutsideWorkingDirectories: "yes" } }, "must be true or false"],
  [{ env: { A: {} } }, "env.A must be a string"],
  [{ hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "a", onFailure: "stop" }] }] } }, "onFailure must be"],
  [{ permissions: { defaultMode: "wild" } }, "permissions.defaultMode must be one of"],
  [{ hooks: hook("a", "(") }, "matcher must be"],
  [{ hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "a", if: "Bash(" }] }] } }, "if must be one rule"],
  [{ hooks: hook(undefined) }, "command must be a string"],
])("the settings %j are an error that names the file", ([content, cause]) => {
  const { load, home } = machine({ [PROJECT]: content });
  expect(load).toThrow(join(home, PROJECT));
  expect(load).toThrow(cause);
});
