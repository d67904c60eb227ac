// How much of a project a run checked, so that a narrow pass does not settle a wide failure.
import { resolveIn } from "../../text/paths.js";
import type { CheckRun } from "../../transcript/facts.js";
import { commandsOf } from "../commands.js";
import { type Check, checkOf, unnamedCheck } from "./programs.js";

export interface Scope extends Pick<Check, "job" | "tool" | "form"> {
  folder: string;
  /** The files and folders that it was given, or its own folder. One that ends in a slash includes all below it. */
  targets: string[];
  /** Whatever else narrows it, such as a test's name. */
  filters: string[];
  /** What turns more on, such as `-race` or a variable. */
  extras: string[];
}

const NARROWS =
  /^(?:-run|-skip|-bench|-k|-m|-t|-g|-p|-F|-w|-C|-pl|-Dtest|--(?:grep|filter|test|tests|package|project|workspace|prefix|dir|cwd|ignore|deselect|exclude|shard|only|test-name-pattern|test(?:Name|Path)Patterns?))$/;
const NARROWS_ALONE =
  /^(?:-short|--(?:lib|doc|bins?|lf|last-failed|onlyChanged|changed|staged|new|no-run)|-DskipTests)$/;
const ADDS = /^(?:-tags|--features|--config|-c|--target)$/;
const ADDS_ALONE = /^(?:-race|--(?:all-features|all-targets|ignored|include-ignored))$/;
/** They take a value, and change only how it runs or what it prints. */
const COSMETIC =
  /^(?:-o|-n|-j|-timeout|-count|-coverprofile|--(?:timeout|reporter|tb|maxfail|maxWorkers|workers|format|out-format|outDir|max-warnings|color|pretty))$/;
const COSMETIC_VARIABLE =
  /^(?:CI|TERM|LANG|TZ|DEBUG|NODE_OPTIONS|RUST_(?:LOG|BACKTRACE)|\w*(?:CACHE|COLOR|PATH|HOME|DIR|TOOLCHAIN)\w*)=/;
const COMPILES = /^(go|cargo|dotnet|swift|mix|zig) /;

/** A scope for each of the checks that a command names. `folder` is the session's. */
export function scopesOf(
  command: string,
  { cwd, kind }: Pick<CheckRun, "cwd" | "kind">,
  folder: string | undefined,
): Scope[] {
  const commands = commandsOf(command, resolveIn(folder, cwd ?? "."));
  const named = commands.flatMap((each) => checkOf(each) ?? []);
  return (named.length > 0 ? named : commands.slice(0, 1).map((each) => unnamedCheck(each, kind))).map(scopeOf);
}

function scopeOf({ job, tool, form, args, run }: Check): Scope {
  // Git Bash writes `D:/app` as `/d/app`.
  const folder = (run.cwd ?? "").replace(/^\/([a-z])(?=\/)/, (_, drive: string) => `${drive.toUpperCase()}:`);
  const scope: Scope = {
    job,
    tool,
    form,
    folder,
    targets: [],
    filters: [],
    extras: run.settings.filter((each) => !COSMETIC_VARIABLE.test(each)),
  };
  const isGo = /^go(?: |langci)/.test(tool);
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as string;
    const [flag = "", ...joined] = word.split("=");
    const value = () => (joined.length > 0 ? joined.join("=") : (args[++at] ?? ""));
    if (NARROWS.test(flag)) scope.filters.push(`${flag}=${value()}`);
    else if (NARROWS_ALONE.test(word)) scope.filters.push(word);
    else if (ADDS.test(flag)) scope.extras.push(`${flag}=${value()}`);
    else if (ADDS_ALONE.test(word)) scope.extras.push(word);
    else if (COSMETIC.test(flag) && !args[at + 1]?.startsWith("-")) value();
    else if (word.startsWith("-") || /^\d+[a-z]?$/.test(word)) continue;
    else if (joined.length > 0 || form === "script" || tool.startsWith("cargo")) scope.filters.push(word);
    else scope.targets.push(targetOf(folder, word, isGo));
  }
  if (scope.targets.length === 0) scope.targets.push(targetOf(folder, ".", tool.startsWith("go ")));
  return scope;
}

/** To Go, a folder is one package unless `...` follows. One test of a file is below that file. */
function targetOf(folder: string, word: string, isGo: boolean): string {
  const path = resolveIn(folder, word.replace(/\/?\.\.\.$/, "").replaceAll("::", "/") || ".");
  return isGo && !word.endsWith("...") ? `${path}/.` : `${path}/`;
}

/** Whether a run of `wide` checks all that a run of `narrow` does. */
export function covers(wide: Scope, narrow: Scope): boolean {
  return (
    doesJobOf(wide, narrow) &&
    narrow.targets.every((target) =>
      wide.targets.some((outer) => (outer.endsWith("/") ? target.startsWith(outer) : target === outer)),
    ) &&
    wide.filters.every((filter) => narrow.filters.some((own) => includes(filter, own))) &&
    narrow.extras.every((extra) => wide.extras.includes(extra))
  );
}

function doesJobOf(wide: Scope, narrow: Scope): boolean {
  // A task or a script may do anything in another folder.
  if (wide.folder !== narrow.folder && (wide.form !== "program" || narrow.form !== "program")) return false;
  if (wide.tool === narrow.tool) return true;
  // Tests that pass have been compiled, and Go's have been vetted.
  const language = COMPILES.exec(wide.tool)?.[1];
  if (wide.job === "test" && language && (narrow.job === "build" || narrow.tool === "go vet"))
    return narrow.tool.startsWith(language);
  if (wide.job !== narrow.job || wide.job === "anything" || wide.form === "script" || narrow.form === "script")
    return false;
  if (wide.form === "program") return narrow.form === "task" && isWholeJob(narrow);
  // Slow tests are mostly kept out of `test`.
  if (/e2e|integration|smoke|cypress|playwright/.test(narrow.tool)) return false;
  return isWholeJob(wide) || narrow.tool === wide.tool.replace(/:fix$/, "");
}

/** `test` and `lint:fix`, but not `test:unit`. */
const isWholeJob = ({ tool }: Scope) =>
  /^(?:tests?|lint|build|type-?check|check-types)(?::(?:fix|all|ci|run))?$/.test(tool);

/** `-run=A|B` includes `-run=A`, and so `-run=AOnce`. */
function includes(wide: string, narrow: string): boolean {
  const [, flag, names = ""] = /^(-run|-t|-g|--grep)=(.*)/s.exec(wide) ?? [];
  if (!flag || !narrow.startsWith(`${flag}=`)) return wide === narrow;
  return narrow
    .slice(flag.length + 1)
    .split("|")
    .every((name) => names.split("|").some((each) => name.includes(each)));
}

/** It names single files or tests, so it can include few other runs. */
export const isPinpointed = ({ filters, targets }: Scope) =>
  filters.length > 0 || targets.every((target) => /[^/]\.\w+\/[^/]*\/?$/.test(target));

/** Whether both run the same program or task, whatever their targets, or one covers the other. */
export const areAkin = (a: Scope, b: Scope) => a.tool === b.tool || covers(a, b) || covers(b, a);
