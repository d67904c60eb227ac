import type { ToolLevel } from "../../../render/options.js";
import type { TurnRange } from "../arguments.js";
import type { FilterFlags } from "../sessions/flags.js";

export interface ExportFlags extends FilterFlags {
  out?: string;
  format?: string;
  otlp?: string | true;
  content?: boolean;
  resend?: boolean;
  resendUnconfirmed?: boolean;
  turns?: TurnRange[];
  thinking: boolean;
  tools: ToolLevel;
  images?: boolean;
  /** The user's own patterns, or `false` for no redaction at all. */
  redact?: RegExp[] | false;
}

export interface ExportContext {
  version: string;
  /** Ends the command as wrongly used. */
  refuse(message: string): never;
}
