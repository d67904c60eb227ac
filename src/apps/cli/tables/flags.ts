import type { FilterFlags } from "../sessions/flags.js";

export interface SqlFlags {
  from?: string;
  root?: string[];
  json?: boolean;
  csv?: boolean;
  schema?: "trino";
}

export interface PushFlags extends FilterFlags {
  machine?: string;
  content?: boolean;
  redact?: RegExp[];
  again?: boolean;
  dryRun?: boolean;
  quiet?: boolean;
}
