import { homedir } from "node:os";
import { ImageFilter } from "../../../share/images.js";
import type { PrepareOptions } from "../../../share/prepare.js";
import { inTurns } from "../show/filters.js";
import type { ExportContext, ExportFlags } from "./flags.js";
import { printReport } from "./report.js";
import { exportFile } from "./to-file.js";

const SESSION_FILTERS = ["project", "agent", "model", "since", "until"] as const;

export async function exportSessions(
  session: string | undefined,
  flags: ExportFlags,
  context: ExportContext,
): Promise<void> {
  const filter = SESSION_FILTERS.find((name) => flags[name] !== undefined);
  if (filter && (!flags.otlp || session)) context.refuse(`--${filter} chooses sessions for --otlp, when none is named`);
  if (flags.content && !flags.otlp) context.refuse("--content is for --otlp; a file has the content anyway");
  if ((flags.resend || flags.resendUnconfirmed) && !flags.otlp) {
    context.refuse(`--resend${flags.resend ? "" : "-unconfirmed"} is for --otlp; a file is always written whole`);
  }

  const options: PrepareOptions = {
    inTurns: inTurns(flags),
    thinking: flags.thinking,
    tools: flags.tools,
    images: new ImageFilter(flags.images === true),
    redaction: flags.redact === false ? undefined : { home: homedir(), patterns: flags.redact, counts: new Map() },
  };
  const destination = flags.otlp ? (await import("./to-collector.js")).exportTraces : exportFile;
  printReport(await destination(session, flags, options, context), options, flags);
}
