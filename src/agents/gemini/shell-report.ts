// A command that fails is still a "success": only the text of its report tells.
import type { Outcome } from "../../transcript/blocks.js";
import { unwrapped } from "./parts.js";

export const SHELL_TOOL = "run_shell_command";

const OPENING = /^(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): (?:\(empty\)(?=\n|$))?/s;
const CUT = /^Output too large\.[^\n]*\n/;
const STOPPED = /^Command was (automatically cancelled|cancelled by user)|^Command (rejected:|injection detected)/;
const LEFT_RUNNING = /^Command (moved to|is running in) (the )?background/;
const REWORDED_EXIT = /^(?:Exit|Return|Status)[\w ]*[:=]? (-?[1-9]\d*)$/;

/** The lines after the output, last first. They keep this order, so one that stands elsewhere is the command's own. */
const TRAILER = {
  group: /^Process Group PGID: (\d+|\(none\))$/,
  background: /^Background PIDs: ([\d, ]+|\(none\))$/,
  signal: /^Signal: (\w+|\(none\))$/,
  exit: /^Exit Code: (-?\d+|\(none\))$/,
  // Newer versions write it only when there is one, so that any other may be the command's own.
  error: /^Error: (\(none\))$/,
  stderr: /^Stderr: (\(empty\))$/,
};

/** `shown` is what the user saw, which is the output alone. */
export function readShellReport(text: string, shown = ""): Partial<Outcome> {
  const stopped = STOPPED.exec(text);
  if (stopped) return { status: stopped[2] ? "denied" : stopped[1] === "cancelled by user" ? "cancelled" : "error" };
  if (LEFT_RUNNING.test(text)) return { inBackground: true, exitUnknown: true };

  const report = unwrapped(text.replace(CUT, ""));
  const lines = report.split("\n");
  const opening = OPENING.exec(report)?.[0];
  const printed = shown.trimEnd();
  const printedLines = report.startsWith(printed, opening?.length) ? printed.split("\n").length : 1;
  const take = (line: RegExp) => {
    const value = lines.length > printedLines ? line.exec(lines.at(-1) ?? "")?.[1] : undefined;
    if (value !== undefined) lines.pop();
    return value;
  };
  const [group, , signal, exit] = Object.values(TRAILER).map(take);
  if (opening === undefined && group === undefined) return { exitUnknown: true };

  const output = lines.join("\n").slice(opening?.length);
  const exitCode = exit === undefined || exit === "(none)" ? undefined : Number(exit);
  const wasKilled = signal !== undefined && signal !== "0" && signal !== "(none)";
  if (exitCode || wasKilled) return { status: "error", output, exitCode: exitCode || undefined };
  if (!exit && take(REWORDED_EXIT)) return { output, exitUnknown: true };
  // Newer versions leave out a code of 0. A command that could not start has no group either, and only its error.
  if (!group && !exit && lines.length > 1 && lines.at(-1)?.startsWith("Error: ")) return { output, exitUnknown: true };
  return exit === "(none)" ? { output, exitUnknown: true } : { output, exitCode };
}
