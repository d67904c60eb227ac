import type { LibraryFlags } from "../sessions/flags.js";

export interface SqlFlags {
  from?: string;
  root?: string[];
  json?: boolean;
  csv?: boolean;
  schema?: "trino";
}

export interface PushFlags extends LibraryFlags {
  machine?: string;
  content?: boolean;
  redact?: RegExp[];
  again?: boolean;
  dryRun?: boolean;
  quiet?: boolean;
}
