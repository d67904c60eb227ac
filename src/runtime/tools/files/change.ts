import { isUtf8 } from "node:buffer";
import { readFileSync, type Stats, statSync } from "node:fs";
import { maxItems, sizeLimit } from "../../../storage/heap.js";
import { plural } from "../../../text/format.js";
import { unifiedDiff } from "../../../text/unified-diff.js";
import type { FileChange } from "../../../transcript/blocks.js";
import { resolvePath } from "../../permissions/resolve-path.js";
import { ToolError, writeFailure } from "../errors.js";
import { result, type ToolContext, type ToolDefinition } from "../tool.js";
import { writeAtomically } from "./atomic-write.js";
import { ABSENT, requireRegularFile, requireText, versionOf } from "./inspect.js";
import { lineNumberAt } from "./match.js";
import { TextFile } from "./text-file.js";

export const FILE_LIMIT = sizeLimit(64);
const MAX_RECORDED_BYTES = 4 * 2 ** 20;

/** A file as it is now. */
export class Target {
  readonly realPath: string;
  readonly stats: Stats | undefined;
  readonly version: string;
  private content: Buffer | undefined;

  constructor(readonly path: string) {
    // Writing to where a link leads keeps the link.
    this.realPath = resolvePath(path);
    this.stats = statSync(this.realPath, { throwIfNoEntry: false });
    if (this.stats) requireRegularFile(path, this.stats);
    this.version = this.stats ? versionOf(this.stats, () => this.bytes()) : ABSENT;
  }

  bytes(): Buffer {
    if (!this.stats) throw new ToolError(`${this.path} does not exist.`);
    if (this.stats.size > FILE_LIMIT.bytes)
      throw new ToolError(`${this.path} is over ${FILE_LIMIT.text}, which is too large for this tool.`);
    this.content ??= readFileSync(this.realPath);
    return this.content;
  }

  text(): TextFile {
    requireText(this.path, this.bytes());
    return new TextFile(this.bytes());
  }
}

export interface Changer<Input> {
  pathOf(input: Input): string;
  /** The new content, and a sentence on it for the model. Throws a `ToolError` if the change cannot be made. */
  plan(input: Input, target: Target): { bytes: Buffer; summary: string };
  /** It replaces all of a file, so the model must have seen what it would lose. */
  needsRead?: boolean;
}

export interface ChangeOutput {
  filePath: string;
  summary: string;
  change: FileChange;
}

type ChangeSteps<Input> = Pick<
  ToolDefinition<Input, ChangeOutput>,
  | "isOpenWorld"
  | "validateInput"
  | "effects"
  | "previewChanges"
  | "call"
  | "renderResultForAssistant"
  | "describeOutcome"
>;

/** All that the tools which change a file have in common. */
export function changeSteps<Input>(changer: Changer<Input>): ChangeSteps<Input> {
  /** The file that each open question showed a diff of. */
  const asked = new WeakMap<ToolContext, string>();
  const identify = (target: Target) => `${target.version} ${target.realPath}`;

  function plan(input: Input, context: ToolContext) {
    if (changer.pathOf(input).endsWith("/"))
      throw new ToolError(`${changer.pathOf(input)} names a folder, not a file.`);
    const target = new Target(context.resolve(changer.pathOf(input)));
    const seen = context.session.seenVersions.get(target.realPath);
    if ((asked.get(context) ?? identify(target)) !== identify(target))
      throw refusal(target, "changed while the user was being asked");
    if (target.stats && seen !== undefined && seen !== target.version)
      throw refusal(target, "has changed since it was last read");
    if (target.stats && seen === undefined && changer.needsRead && context.session.readBeforeWrite)
      throw refusal(target, "exists and has not been read");
    return { target, ...changer.plan(input, target) };
  }

  return {
    isOpenWorld: false,
    effects: (input) => [{ type: "write", path: changer.pathOf(input) }],
    validateInput(input, context) {
      // An error tells of the file's content, so for a file that may not be read it must wait for the policy.
      if (context.session.mayRead(changer.pathOf(input))) plan(input, context);
      return undefined;
    },
    previewChanges(input, context) {
      const identity = identify(new Target(context.resolve(changer.pathOf(input))));
      asked.set(context, identity);
      try {
        const { target, bytes } = plan(input, context);
        return [describeChange(target, bytes)];
      } catch {
        return [];
      }
    },
    // Synchronous from the check to the rename, so that no other write of this process can come between.
    async *call(input, context) {
      const { target, bytes, summary } = plan(input, context);
      const change = describeChange(target, bytes);
      const { seenVersions, writtenVersions } = context.session;
      // Once the log has a file's whole text, each further diff tells all.
      if (
        target.stats &&
        target.stats.size <= MAX_RECORDED_BYTES &&
        writtenVersions.get(target.realPath) !== target.version
      )
        change.before = textOf(target.bytes());
      try {
        writeAtomically(target.realPath, bytes, target.stats, () => {
          // A large diff, or a slow disk, takes long enough for another program to save the file.
          if (identify(new Target(target.path)) !== identify(target)) throw refusal(target, "changed just now");
        });
      } catch (error) {
        throw writeFailure(error, target.path);
      }
      const stats = statSync(target.realPath);
      const version = versionOf(stats, () => bytes);
      seenVersions.set(target.realPath, version);
      writtenVersions.set(target.realPath, version);
      // They may lie anywhere, as in a package manager's store.
      const links =
        stats.nlink > 1 ? `\nThe change also shows in its ${plural(stats.nlink - 1, "other hard link")}.` : "";
      yield result({ filePath: target.path, summary: summary + links, change });
    },
    renderResultForAssistant: ({ summary }) => summary,
    describeOutcome: ({ change }) => ({ changes: [change] }),
  };
}

function refusal({ path }: Target, why: string): ToolError {
  return new ToolError(`${path} ${why}, so nothing was written. Read it, then try again.`);
}

/** UTF-8 keeps its byte-order mark, so that the text gives back the bytes. */
const textOf = (bytes: Buffer) => (isUtf8(bytes) ? bytes.toString() : new TextFile(bytes).text);

function describeChange(target: Target, bytes: Buffer): FileChange {
  const { path, stats } = target;
  if (!stats) return { path, action: "create", content: textOf(bytes) };
  if (stats.size > FILE_LIMIT.bytes) return { path, action: "update" };
  const [before, after] = [textOf(target.bytes()), textOf(bytes)];
  if ([before, after].some((text) => lineNumberAt(text, text.length) > maxItems())) return { path, action: "update" };
  const change: FileChange = { path, action: "update", diff: unifiedDiff(before, after) };
  if (!isUtf8(bytes) || !isUtf8(target.bytes())) change.fidelity = "decoded";
  return change;
}
