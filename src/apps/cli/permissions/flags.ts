import type { PolicyFlags } from "../policy-flags.js";
import type { FilterFlags } from "../sessions/flags.js";

export interface CheckOptions extends PolicyFlags {
  json?: boolean;
}

export interface AuditOptions extends PolicyFlags, FilterFlags {
  limit: number;
  against?: string;
  suggest?: boolean;
}

export interface TrustOptions {
  cwd?: string;
  revoke?: boolean;
  dryRun?: boolean;
  json?: boolean;
}
