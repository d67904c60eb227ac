import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { isReadOnlyCommand } from "../../../src/runtime/permissions/shell/read-only.js";
import { environment } from "../cli.js";
import { folderWith, write } from "../files.js";

const FILES = `app/a.txt app/b.txt app/.env app/src/a.ts app/src/b.ts app/src/deep/c.ts app/sub/.env app/secrets/key
  app/docs/a.md app/dist/a.js outside/a.txt outside/deep/b.txt`.split(/\s+/);
const LINKS = { "app/out": "../outside", "app/out.txt": "../outside/a.txt", "app/env-link": ".env" };
const PLACES = {
  user: "home/.claude/settings.json",
  project: "work/app/.claude/settings.json",
  local: "work/app/.claude/settings.local.json",
  flag: "flag.json",
  managed: "etc/claude-code/managed-settings.json",
};

const onlyReads = (call) =>
  /^(?:Read|Grep|Glob) /.test(call) ||
  (/^Bash [^{]/.test(call) && isReadOnlyCommand(call.slice(5).replaceAll("⏎", "\n")));

let template: string | undefined;

function makeTemplate() {
  const folder = folderWith({ ...Object.fromEntries(FILES.map((name) => [name, "foo\n"])), "app/a.json": '{"a":1}' });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd: join(folder, "app"),
      env: environment(),
      stdio: "pipe",
    });
  git("init", "--template=", "-b", "main");
  git("add", "a.txt");
  git("commit", "-m", "foo");
  return folder;
}

/** All that a case's calls can touch: a home, a repository in `work/app`, and `work/outside` beside it. */
export function scratchFor({ files, addDirs }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "toolreel-rules-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, app] = [join(root, "home"), join(root, "work/app")];
  write(join(home, "note.txt"), "foo\n");
  mkdirSync(join(root, "tmp"));
  for (const [key, settings] of Object.entries(files)) {
    const place = PLACES[key] ?? key.replace(/^managed\//, "etc/claude-code/managed-settings.d/");
    write(join(root, place), JSON.stringify(settings).replaceAll("{app}", app).replaceAll("{root}", root));
  }

  /** Undoes what a call did. The working folder and its settings stay in place, as the client holds them. */
  function reset() {
    template ??= makeTemplate();
    mkdirSync(app, { recursive: true });
    const stale = [...readdirSync(app).filter((name) => name !== ".claude"), "../outside"];
    for (const name of stale) rmSync(join(app, name), { recursive: true, force: true });
    cpSync(template, join(root, "work"), { recursive: true });
    for (const [path, target] of Object.entries(LINKS)) symlinkSync(target, join(root, "work", path));
  }
  reset();

  /** A call's outcome. A run can end before it reports a call, so a call may also show that it ran by making `made`. */
  function settle(call, result) {
    const text = [result?.content ?? ""]
      .flat()
      .map((part) => part.text ?? part)
      .join("");
    const hasRun = (result && (!result.is_error || /^Exit code \d/.test(text))) || existsSync(join(app, "made"));
    if (hasRun && !onlyReads(call)) reset();
    return hasRun ? "runs" : "stops";
  }
  return {
    ...{ root, home, app, settle },
    addDirs: addDirs.map((path) => join(app, path)),
    settings: files.flag ? [join(root, PLACES.flag)] : [],
    env: environment({ HOME: home, TMPDIR: join(root, "tmp"), TOOLREEL_MANAGED_SETTINGS: join(root, PLACES.managed) }),
  };
}
