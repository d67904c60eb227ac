import type { Exported } from "./exported.js";
import { type ContentFilters, compact, select } from "./filters.js";
import type { ImageFilter } from "./images.js";
import { type RedactionOptions, Redactor, type Structure } from "./redact/redactor.js";

export interface PrepareOptions extends ContentFilters {
  images: ImageFilter;
  /** Missing where it is switched off. */
  redaction?: RedactionOptions;
}

const INNER_KEY =
  /^(?:path|action|diff|content|movedTo|question|answer|mediaType|data|tag|text|replaces|part|where|reason|tokens|system|tools|conversation|results)$/;
const ENUMERATED = /^(?:kind|status|level|agent)$/;

/** Keeps a pattern such as `\d+` or `text` from turning a block into something that no format can read. */
const BLOCK_STRUCTURE: Structure = {
  hasKey: (key, parent) => (parent ? INNER_KEY.test(key) : /^[a-z][a-zA-Z]{0,23}$/.test(key)),
  hasValue(text, { key, parent }) {
    if (parent) return key === "action" && /^(?:create|update|delete)$/.test(text);
    return ENUMERATED.test(key) || ((key === "time" || key === "endTime") && /^[\d:.TZ+-]+$/.test(text));
  },
};

/** What a format may see of a session. */
export function prepare(whole: Exported, options: PrepareOptions): Exported {
  const redactor = options.redaction && new Redactor(options.redaction, whole.session.cwd);
  // From all of it: the turn that names a secret may be left out, and one that uses it kept.
  redactor?.learn(whole);
  const clean = <T>(record: T): T => (redactor ? redactor.clean(record, BLOCK_STRUCTURE) : record);
  const { session, blocks, usage } = select(whole, options);
  return {
    session: clean(session),
    blocks: blocks.map((block) => {
      const cleaned = clean(options.images.apply(block));
      return options.tools === "compact" ? compact(cleaned) : cleaned;
    }),
    usage: usage.map(clean),
  };
}
