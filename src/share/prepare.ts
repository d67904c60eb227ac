import type { Exported } from "./exported.js";
import { type ContentFilters, compact, select } from "./filters.js";
import type { ImageFilter } from "./images.js";
import { BLOCK_STRUCTURE } from "./redact/block-structure.js";
import { foldersOf } from "./redact/home.js";
import { type RedactionOptions, Redactor } from "./redact/redactor.js";
import { learnSession } from "./redact/session.js";

export interface PrepareOptions extends ContentFilters {
  images: ImageFilter;
  /** Missing where it is switched off. */
  redaction?: RedactionOptions;
}

/** What a format may see of a session. */
export function prepare(whole: Exported, options: PrepareOptions): Exported {
  const redactor = options.redaction && new Redactor(options.redaction, foldersOf(whole));
  // From all of it: the turn that names a secret may be left out, and one that uses it kept.
  if (redactor) learnSession(redactor, whole);
  const clean = <T>(record: T): T => (redactor ? redactor.clean(record, BLOCK_STRUCTURE) : record);
  const { session, blocks, usage } = select(whole, options);
  return {
    // With the rest of the path in view, its hash would confirm a guess at the redacted part.
    session: clean(redactor ? { ...session, cwdHash: undefined } : session),
    blocks: blocks.map((block) => {
      const cleaned = clean(options.images.apply(block));
      return options.tools === "compact" ? compact(cleaned) : cleaned;
    }),
    usage: usage.map(clean),
    doubts: whole.doubts,
  };
}
