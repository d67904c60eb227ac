import { ExplainedError } from "../../text/explained-error.js";
import { formatDuration } from "../../text/format.js";
import type { Outcome } from "../../transcript/blocks.js";

/** Ends a call with this message, as it is, for the model. */
export class ToolError extends Error {
  override readonly name = "ToolError";

  constructor(
    message: string,
    readonly status: Exclude<Outcome["status"], "ok"> = "error",
    /** The message less what the status already says, for a transcript. */
    readonly output?: string,
  ) {
    super(message);
  }
}

/** The runtime cannot start as it was asked to. */
export class SetupError extends ExplainedError {
  override readonly name = "SetupError";
}

export function cancelled(): ToolError {
  return new ToolError("The call was cancelled.", "cancelled", "");
}

/** A time limit as it was set, which may be under a second. */
export function formatLimit(milliseconds: number): string {
  return milliseconds < 1000 ? `${milliseconds}ms` : formatDuration(milliseconds);
}

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "has a file where it needs a folder",
  EACCES: "is not accessible: permission denied",
  EPERM: "is not accessible: permission denied",
  EROFS: "is on a read-only file system",
  ELOOP: "leads into a loop of symbolic links",
};

/** Whatever was thrown, as an error that a model can act on. */
export function asToolError(thrown: unknown): ToolError {
  if (thrown instanceof ToolError) return thrown;
  if (!(thrown instanceof Error)) return new ToolError(typeof thrown === "string" ? thrown : "The tool failed.");
  const { code = "", path } = thrown as NodeJS.ErrnoException;
  return new ToolError(path && CAUSES[code] ? `${path} ${CAUSES[code]}.` : thrown.message || thrown.name);
}

const WRITE_CAUSES: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "it would pass the limit on a file's size",
  EACCES: "permission is denied, for it or for its folder",
  EPERM: "permission is denied, for it or for its folder",
  EROFS: "it is on a read-only file system",
};

/** The system's own message names no file, or only the draft. */
export function writeFailure(thrown: unknown, path: string): unknown {
  const cause = WRITE_CAUSES[(thrown as NodeJS.ErrnoException).code ?? ""];
  return cause ? new ToolError(`Cannot write ${path}: ${cause}. Nothing was changed.`) : thrown;
}
