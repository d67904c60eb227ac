import { findInColumns } from "./columns.js";
import { findInCommands } from "./commands.js";
import { findInContexts } from "./contexts.js";
import { type Finding, surest } from "./finding.js";
import { escapedIn, findInLayer, type Layer } from "./layers.js";
import { findNamedValues } from "./named-values.js";
import { findNearby } from "./nearby.js";
import { findPrivateKeys } from "./private-keys.js";
import { findInRecords } from "./records.js";
import { findShapes } from "./shapes.js";

/** As long as `pwd=ab`. */
const MIN_LENGTH = 6;
const MAX_LAYERS = 4;

const MAX_REMEMBERED = 8_000_000;

/** Each text is read to learn and again to clean, and a call's output is often in two fields. */
const harmless = { texts: new Set<string>(), size: 0 };

/** The secrets that a text gives away by itself. Of two in one place, the earlier in the list names the kind. */
export function recognise(text: string): Finding[] {
  if (text.length < MIN_LENGTH || harmless.texts.has(text)) return [];
  // Keys need no decoding, and commands are followed through their own quotes.
  const findings = findPrivateKeys(text).concat(findShapes(text), findInLayers(text, 0), findInCommands(text));
  if (findings.length === 0) remember(text);
  return surest(findings, text.length);
}

function remember(text: string): void {
  harmless.texts.add(text);
  // A short text costs more than its characters.
  harmless.size += text.length + 64;
  if (harmless.size <= MAX_REMEMBERED) return;
  harmless.texts.clear();
  harmless.size = 0;
}

function findInLayers(text: string, depth: number): Finding[] {
  if (text.length < MIN_LENGTH) return [];
  const own = findInContexts(text).concat(
    findNamedValues(text),
    findInRecords(text),
    findInColumns(text),
    findNearby(text),
  );
  const inner: Finding[] = [];
  const reread = new Map<number, Layer>();
  for (const layer of depth < MAX_LAYERS ? escapedIn(text) : []) {
    for (const finding of findInLayer(text, layer, (decoded) => findInLayers(decoded, depth + 1))) {
      inner.push(finding);
      // Without the escapes, it is plainer where a value ends.
      if (finding.start > layer.start && !finding.isGuess) reread.set(finding.start, layer);
    }
  }
  const isNotSuperseded = ({ start, end }: Finding) => {
    const layer = reread.get(start);
    return !layer || (end === layer.end && !text.slice(layer.start, end).includes("\\n"));
  };
  return own.filter(isNotSuperseded).concat(inner);
}
