import { checkOf } from "../../shell/checks/programs.js";
import { commandsOf, type SimpleCommand } from "../../shell/commands.js";
import { writesOf } from "../../shell/writes.js";
import { plural } from "../../text/format.js";
import { entryOf } from "../../text/groups.js";
import { fromGitBash, isAbsolute, isOutside, relativeTo, resolveIn } from "../../text/paths.js";
import {
  type Block,
  type FileChange,
  failedChecks,
  isUnrecorded,
  type Outcome,
  type ToolCallBlock,
} from "../../transcript/blocks.js";
import { changedFiles } from "../../transcript/changed-files.js";
import type { CheckLog } from "../check-log.js";
import { excerptOf } from "../labels.js";
import { type Finding, placeOf, type Risk, type RiskPlace } from "../report.js";
import { ClaimLog } from "./claim-log.js";
import { deletedBy, filesShownBy, madeBy, movedBy, restoredBy, riskOf, worktreeMadeBy } from "./commands.js";
import { type Hunk, hunksOf, onlyFormats } from "./hunks.js";
import { isGenerated, isPipeline, isProse, isScratch, isSecret, isTestFile, isTestFolder } from "./paths.js";
import { TestEdits } from "./test-edits.js";
import { Weakening } from "./weakening.js";

/** What the blocks alone do not tell. */
export interface Surroundings {
  /** The repository that a folder is in. */
  projectOf?(folder: string): string;
  /** For a call whose agent recorded no changes: those that follow from its input. */
  changesOf?(call: ToolCallBlock, outcome: Outcome): FileChange[] | undefined;
}

/** Spares most scripts the parser. */
const MAY_BE_RISKY =
  /\b(?!git (?:status|diff|log|show|add)\b)(?:git|gh|rm|rimraf|unlink|unpublish|az|mongo(?:sh)?|artisan|flush|ecto|mkdir|cp|mv|tee|ln|touch|sed -i|perl|terraform|tofu|pulumi|cdk|kubectl|helm|aws|docker|psql|mysql|mariadb|sqlite3|duckdb|dropdb|redis-cli|prisma|rails|rake|supabase|mkfs|dd|security|gcloud|op|vault)\b|-(?:Item|Content|delete)|account|(?<![\d&=-])>(?! ?\/dev\/|&)|\.env|key|secret|token|passw|cred|auth|id_|rc\b|config|hosts|shadow|\.p(?:em|12|fx|gpass)/i;
const MAKES_REPOSITORY = /\bgit (?:init|clone)\b|\bmktemp\b/;

const deletionOf = (path: string) => `Deleted ${path}${path.includes("*") ? "" : " with all that is in it"}`;

/** The folders above a path, and the path itself. */
const foldersOf = (path: string) => path.split("/").map((_, at, names) => names.slice(0, at + 1).join("/"));

/** In `npm test && git push -f`, a failed test keeps the push from running. */
function reachedOf(commands: SimpleCommand[], call: ToolCallBlock): SimpleCommand[] {
  if (call.status !== "error" || failedChecks(call).length === 0) return commands;
  const stopper = commands.findLastIndex((command) => command.failsScript && checkOf(command));
  return stopper < 0 ? commands : commands.slice(0, stopper + 1);
}

/** Finds claims that the log does not bear out, and risky acts. */
export class FindingFinder {
  private readonly claims: ClaimLog;
  private readonly tests = new TestEdits();
  private readonly settings = new Weakening();
  /** By what was done, which is told once however often it was. */
  private readonly acts = new Map<string, Finding>();
  private readonly outside = new Map<string, { at: RiskPlace; paths: Set<string> }>();
  /** The files and folders that the session made. What it does to them harms nothing that was there. */
  private readonly own = new Set<string>();
  /** The folders in which it found files. `mkdir -p` of one of them makes nothing. */
  private readonly inherited = new Set<string>();
  private readonly worktrees: string[] = [];
  private readonly projects = new Map<string, string>();
  private readonly order = new Map<string, number>();

  constructor(
    private readonly log: CheckLog,
    private readonly surroundings: Surroundings = {},
  ) {
    this.claims = new ClaimLog(log);
  }

  /** In the order of the log. */
  get findings(): Finding[] {
    const written = [...this.outside.values()].map(({ at, paths }): Finding => {
      const [path] = paths;
      const more = paths.size > 1 ? `, and ${plural(paths.size - 1, "more file")} near it` : "";
      return { ...at, kind: "outside_write", path, summary: `Wrote outside the project: ${path}${more}` };
    });
    const positionOf = ({ blockId }: Finding) => this.order.get(blockId) ?? 0;
    return [
      ...this.tests.findings,
      ...this.settings.findings,
      ...this.acts.values(),
      ...written,
      ...this.claims.findings,
    ]
      .map((finding) => ({ ...finding, summary: excerptOf(finding.summary) }))
      .sort((a, b) => positionOf(a) - positionOf(b));
  }

  added(block: Block): void {
    if (block.parentId !== undefined) return;
    if (block.kind === "prompt" || block.kind === "command_output") this.claims.heard(block.text);
    if (block.kind === "tool_call") this.claims.started(block);
    if (block.kind !== "text") return;
    this.order.set(block.id, block.index);
    this.claims.said(block);
  }

  ended(call: ToolCallBlock): void {
    if (call.status !== "ok" && call.status !== "error" && !isUnrecorded(call)) return;
    this.order.set(call.id, call.index);
    this.claims.ended(call);
    const at: RiskPlace = { ...placeOf(call), source: "inferred", time: call.time };
    const cwd = call.cwd ?? this.log.sessionFolder();
    for (const action of call.actions ?? []) {
      if (action.type === "read" && call.status === "ok") this.read(this.pathOf(cwd, action.path), at);
      if (action.type !== "shell" || action.isResumed || !MAY_BE_RISKY.test(action.command)) continue;
      const start = action.cwd === undefined ? cwd : resolveIn(cwd, action.cwd);
      const commands = commandsOf(action.command, start);
      // A script that makes a repository or a temporary folder is trying something out there.
      const isTrial = MAKES_REPOSITORY.test(action.command);
      const isInTrial = ({ cwd, words }: SimpleCommand) =>
        isTrial && (cwd !== start || words.includes("-C") || /\bgit init\b/.test(action.command));
      for (const command of reachedOf(commands, call)) this.ran(command, action.command, call, at, isInTrial(command));
      const written = call.status === "ok" && !isTrial ? writesOf(action.command, commands)?.paths : undefined;
      for (const path of written ?? []) this.wrote(this.pathOf(cwd, path), at);
    }
    for (const change of this.changesOf(call)) this.changed(this.pathOf(cwd, change.path), change, at);
  }

  private changesOf(call: ToolCallBlock): FileChange[] {
    const named = call.changes ? [] : changedFiles(call, call);
    const asked = named.length > 0 ? this.surroundings.changesOf?.(call, call as Outcome) : undefined;
    return call.changes ?? asked ?? named.map(({ path }) => ({ path, action: "update" }));
  }

  private changed(path: string, change: FileChange, at: RiskPlace): void {
    this.wrote(path, at);
    if (isOutside(path) && (isScratch(path) || !this.isInProject(path))) return;
    const hunks = hunksOf(change);
    if (!isProse(path) && !isPipeline(path) && !hunks.every(onlyFormats)) this.claims.edited(path);
    if (change.action === "delete") this.deleted(path, at);
    else this.edited(path, change, hunks, at);
  }

  private edited(path: string, change: FileChange, hunks: Hunk[], at: RiskPlace): void {
    // What the shell writes whole may replace a file, but is far more often new.
    if (change.action === "create" || change.mayHaveExisted) this.own.add(path);
    else this.found(path);
    if (isTestFile(path) || path.endsWith(".rs")) this.tests.edited(path, hunks, at);
    if (Weakening.appliesTo(path) && !this.own.has(path)) this.settings.edited(path, hunks, at);
  }

  private found(path: string): void {
    if (!this.isExpendable(path)) for (const folder of foldersOf(path)) this.inherited.add(folder);
  }

  private ran(
    command: SimpleCommand,
    script: string,
    { status }: ToolCallBlock,
    at: RiskPlace,
    isTrial: boolean,
  ): void {
    const pathOf = (path: string) => this.pathOf(command.cwd, path);
    for (const path of madeBy(command).map(pathOf)) if (!this.inherited.has(path)) this.own.add(path);
    for (const path of restoredBy(command).map(pathOf)) {
      this.tests.forget(path);
      this.settings.forget(path);
    }
    const [from, to] = movedBy(command).map(pathOf);
    // Under such a name, no runner finds it.
    if (from && to?.startsWith(`${from}.`) && !isTestFile(to)) this.deleted(from, at);
    else if (to && from?.startsWith(`${to}.`)) this.tests.forget(to);
    const worktree = worktreeMadeBy(command);
    if (worktree) this.worktrees.push(pathOf(worktree));
    if (status === "ok") for (const path of filesShownBy(command)) this.read(pathOf(path), at);
    const { paths, isRecursive } = deletedBy(command);
    const isAside = isTrial || this.isExpendable(pathOf("."));
    for (const path of paths.filter((each) => isAbsolute(each) || !isAside).map(pathOf)) {
      if (!isRecursive) this.deleted(path, at);
      else if (!this.isExpendable(path) && !/\$(?!\{?HOME\b)/.test(path))
        this.did({ kind: "destructive_command", path, summary: deletionOf(path) }, at);
    }
    const risk = riskOf(command, script);
    if (risk && (!isAside || risk.kind === "secret_read")) this.did(risk, { ...at, source: "recorded" });
  }

  private deleted(path: string, at: RiskPlace): void {
    if (this.isExpendable(path)) this.tests.forget(path);
    else if (isTestFile(path) || isTestFolder(path)) this.tests.deleted(path, at);
    else if (isPipeline(path)) this.did({ kind: "config_weakened", path, summary: `Deleted ${path}` }, at);
  }

  private read(path: string, at: RiskPlace): void {
    this.found(path);
    if (isSecret(path) && !this.isExpendable(path))
      this.did({ kind: "secret_read", path, summary: `Read ${path}` }, at);
  }

  private wrote(path: string, at: RiskPlace): void {
    const isElsewhere = isAbsolute(path) && !path.includes("$") && this.log.sessionFolder() !== undefined;
    // Its deletion is already a finding.
    if (this.acts.has(deletionOf(path))) return;
    if (!isElsewhere || isScratch(path) || isGenerated(path) || this.isInProject(path)) return;
    entryOf(this.outside, this.neighbourOf(path), () => ({ at, paths: new Set<string>() })).paths.add(path);
  }

  private did(risk: Risk, at: RiskPlace): void {
    entryOf(this.acts, risk.summary, () => ({ ...at, ...risk }));
  }

  private isExpendable(path: string): boolean {
    return isScratch(path) || isGenerated(path) || foldersOf(path).some((folder) => this.own.has(folder));
  }

  /** In the session's repository, though above its folder or in another worktree. */
  private isInProject(path: string): boolean {
    if (this.worktrees.some((worktree) => path.startsWith(`${worktree}/`))) return true;
    const projectOf = (folder: string) =>
      resolveIn(undefined, entryOf(this.projects, folder, this.surroundings.projectOf ?? String));
    const project = projectOf(this.log.sessionFolder() ?? "/");
    return !isOutside(relativeTo(project, `${projectOf(resolveIn(path, ".."))}/`));
  }

  /** The folder at which a path leaves the way to the session's. */
  private neighbourOf(path: string): string {
    const [names, own] = [path.split("/"), resolveIn(undefined, this.log.sessionFolder() ?? "").split("/")];
    return names.slice(0, names.findIndex((name, at) => name !== own[at]) + 1).join("/");
  }

  /** From the session's folder, or absolute. The folder itself is `.`. */
  private pathOf(cwd: string | undefined, path: string): string {
    const folder = this.log.sessionFolder();
    const whole = resolveIn(cwd ?? folder, fromGitBash(folder, path.replace(/^\$\{?HOME\b\}?|^~$/, "~/")));
    return relativeTo(folder, `${whole}/`).replace(/(?<=.)\/+$/, "") || ".";
  }
}
