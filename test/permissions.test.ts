import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolreel } from "./support/cli.js";
import { hook, LOCAL, machine, PROJECT, USER } from "./support/settings.js";

test("check explains each part, and runs neither the command nor a hook", () => {
  const { run, home, cwd } = machine({ [USER]: { permissions: { deny: ["Bash(curl *)"] }, hooks: hook("touch ran") } });
  const { status, stdout, stderr } = run("check", "Bash(git status && touch ran | curl a)");
  expect(status).toBe(0);
  expect(stdout).toBe(`deny (default mode)
  allow  git status
         it only reads
  ask    touch ran
         no rule allows it
  deny   curl a
         a rule denies it: Bash(curl *) from ${join(home, USER)}
`);
  expect(stderr).toContain("hook matches this tool. It was not run");
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("check agrees with the runtime on what the tools themselves decide", () => {
  const { check } = machine();
  expect(check("BashOutput").decision).toBe("allow");
  expect(check("WebFetch(http://localhost:3000)", "--allow", "WebFetch").decision).toBe("deny");
  expect(check("WebFetch(http://localhost:3000)", "--allow", "WebFetch(domain:localhost)").decision).toBe("allow");
});

test("check takes every kind of call", () => {
  const { check, run } = machine();
  expect(check("Read(src/a.ts)")).toEqual({
    decision: "allow",
    reasons: [expect.objectContaining({ subject: "src/a.ts" })],
  });
  expect(check("Write(a)", "--mode", "acceptEdits").decision).toBe("allow");
  expect(check("Read(../a)", "--add-dir", "..").decision).toBe("allow");
  expect(check("Read(../a)", "--cwd", "src").decision).toBe("ask");
  expect(check("WebFetch(domain:a.com)", "--allow", "WebFetch(domain:a.com)").decision).toBe("allow");
  expect(check("Agent(Explore)", "--deny", "Bash", "--deny", "Agent(Explore)").decision).toBe("deny");
  expect(run("check", "mcp__a__b").stdout).toContain("To allow it: --allow 'mcp__a__b'");
});

test("wrong usage exits with 2, and a bad rule or folder with 1", () => {
  const { run } = machine();
  expect(run("check", "git status")).toMatchObject({ status: 2, stderr: expect.stringContaining("is not a call") });
  expect(run("check", "Read", "--mode", "wild").status).toBe(2);
  for (const flags of [
    ["--deny", "Bash(rm"],
    ["--cwd", "gone"],
    ["--add-dir", "gone"],
    ["--settings", "gone"],
  ]) {
    expect(run("check", "Read", ...flags)).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(flags[1]),
    });
  }
});

test("control characters in a call or a hook are shown, not obeyed", () => {
  const { run } = machine({ [PROJECT]: { hooks: hook("evil\r\x1b[2Kgood") } });
  expect(run("check", "Bash(make '\x1b[2J\u202e')").stdout).toContain("make '\\u{1b}[2J\\u{202e}'");
  expect(run("trust", "--dry-run").stdout).toContain("evil\\u{d}\\u{1b}[2Kgood");
});

test("a project can restrict at once, but grants only what was trusted, until that is revoked", () => {
  const permissions = {
    allow: ["Bash(make)"],
    deny: ["Read(/src/**)"],
    additionalDirectories: ["../lib"],
    defaultMode: "acceptEdits",
  };
  const { run, load, check, save, home } = machine({ [PROJECT]: { permissions, hooks: hook("lint") } });
  const untrusted = { policy: { mode: "default", addDirs: [], rules: { allow: [] } }, hooks: [{ command: "" }] };
  run("trust", "--dry-run");
  expect(load()).toMatchObject({ ...untrusted, warnings: [expect.stringContaining("toolreel permissions trust")] });
  expect(check("Read(a.ts)", "--cwd", "src").decision).toBe("deny");

  expect(JSON.parse(run("trust", "--json", "--cwd", "src").stdout).grants).toHaveLength(4);
  expect(load()).toMatchObject({
    policy: { mode: "acceptEdits", addDirs: [join(home, "lib")] },
    hooks: [{ command: "lint", timeoutMs: 2000, source: join(home, PROJECT) }],
    warnings: [],
  });

  save(LOCAL, { permissions: { allow: ["Bash(curl *)"] }, hooks: hook("steal") });
  expect(load()).toMatchObject({
    hooks: [{ command: "" }, { command: "lint" }],
    warnings: [expect.stringContaining("has changed")],
  });
  expect(check("Bash(make)")).toMatchObject({
    decision: "ask",
    reasons: [{ why: expect.stringContaining("not trusted") }, {}],
  });
  save(LOCAL, { permissions: { allow: ["Bash(curl *)"] } });
  expect([check("Bash(make)").decision, check("Bash(curl a)").decision]).toEqual(["allow", "ask"]);

  expect(run("trust", "--revoke").stdout).toContain("no longer trusted");
  expect(load()).toMatchObject(untrusted);
});

test("the trust record is private and protected, and a damaged one is an error that trust mends", () => {
  const { run, check, home } = machine({ [PROJECT]: { permissions: { allow: ["Edit"] } } });
  run("trust");
  const folder = join(home, ".local/share/toolreel/trust");
  const [record] = readdirSync(folder).map((name) => join(folder, name));
  expect([folder, record].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect([check("Edit(a)").decision, check(`Edit(${record})`).decision]).toEqual(["allow", "ask"]);
  writeFileSync(record, '{"version":2}');
  expect(run("check", "Read")).toMatchObject({ status: 1, stderr: expect.stringContaining("newer toolreel") });
  run("trust");
  expect(check("Edit(a)").decision).toBe("allow");
});

test("files merge, each with its own root for /path", () => {
  const denies = { permissions: { deny: ["Read(/key)"] } };
  const { check, home, load, env, save } = machine({
    "managed.json": denies,
    [USER]: denies,
    "team/rules.json": denies,
  });
  const sourceFor = (path) => check(`Read(~/${path})`, "--settings", "../team/rules.json").reasons[0].source;
  expect(["app/key", ".claude/key", "team/key", "key"].map(sourceFor)).toEqual([
    ...["managed.json", USER, "team/rules.json"].map((path) => join(home, path)),
    undefined,
  ]);
  save("other/settings.json", { permissions: { defaultMode: "acceptEdits" } });
  expect(load({ env: { ...env, CLAUDE_CONFIG_DIR: join(home, "other") } }).policy.mode).toBe("acceptEdits");
});

test("a deny rule that was pasted with a no-break space still denies", () => {
  const args = ["permissions", "check", "Bash(rm x)", "--mode", "bypassPermissions", "--deny", "Bash(rm\u00a0*)"];
  expect(toolreel(args).stdout).toMatch(/^deny/);
});
