import type { Finding } from "./finding.js";
import { isPlainWord } from "./values.js";

const MIN_LENGTH = 8;
/** Bounds the memory for one value. What is longer is a file under a secret's name, and is known by its start. */
const MAX_LENGTH = 8192;
const MAX_ENCODED = 256;
const CUT = /…|\.\.\.|$/y;

/** A start of some secrets. */
interface Prefix {
  length: number;
  /** The secret that is spelt so, or else the first that starts so. */
  of: { kind: string; secret: string };
  longer: Map<number, Prefix>;
  /** The longest other prefix that this one ends with. */
  fallback?: Prefix;
  /** The longest whole secret that this one ends with. */
  whole?: Prefix;
}

/** Finds the values that were seen to be secrets wherever else they stand, in one pass for all (Aho-Corasick). */
export class KnownSecrets {
  private readonly root: Prefix = { length: 0, of: { kind: "", secret: "" }, longer: new Map() };
  private readonly added = new Set<string>();
  private isLinked = true;

  /** `written` is how the text had it, if with quotes or escapes. */
  add(secret: string, kind: string, written = secret): void {
    if (secret.length < MIN_LENGTH || isPlainWord(secret) || this.added.has(secret + written)) return;
    this.added.add(secret + written);
    this.isLinked = false;
    const of = { kind, secret };
    for (const spelling of spellingsOf(secret.slice(0, MAX_LENGTH)).add(written.slice(0, MAX_LENGTH))) {
      if (spelling.length < MIN_LENGTH || isPlainWord(spelling)) continue;
      let prefix = this.root;
      for (let at = 0; at < spelling.length; at++) {
        const code = spelling.charCodeAt(at);
        const longer = prefix.longer.get(code) ?? { length: at + 1, of, longer: new Map() };
        prefix.longer.set(code, longer);
        prefix = longer;
      }
      if (prefix.whole !== prefix || spelling === secret) prefix.of = of;
      prefix.whole = prefix;
    }
  }

  /** Also the start of one that an ellipsis or the end of the text cuts short. */
  find(text: string): Finding[] {
    const findings: Finding[] = [];
    if (this.added.size === 0) return findings;
    if (!this.isLinked) this.link();
    let prefix = this.root;
    for (let end = 1; end <= text.length; end++) {
      prefix = this.step(prefix, text.charCodeAt(end - 1));
      if (prefix.length < MIN_LENGTH) continue;
      CUT.lastIndex = end;
      const isCut = CUT.test(text) && !isPlainWord(text.slice(end - prefix.length, end));
      const found = isCut ? prefix : prefix.whole;
      if (!found) continue;
      findings.push({ ...found.of, start: end - found.length, end });
    }
    return findings;
  }

  private step(from: Prefix | undefined, code: number): Prefix {
    for (let prefix = from; prefix; prefix = prefix.fallback) {
      const longer = prefix.longer.get(code);
      if (longer) return longer;
    }
    return this.root;
  }

  private link(): void {
    const queue = [this.root];
    for (const prefix of queue) {
      for (const [code, longer] of prefix.longer) {
        longer.fallback = this.step(prefix.fallback, code);
        if (longer.whole !== longer) longer.whole = longer.fallback.whole;
        queue.push(longer);
      }
    }
    this.isLinked = true;
  }
}

/** As it is, in Base64, and with the escapes of JSON, a shell, XML or an address put on or taken off. */
function spellingsOf(value: string): Set<string> {
  return new Set([
    value,
    // At the end of a sentence or a statement, it was read with the stop.
    value.replace(/(?<![.,;])[.,;]$/, ""),
    JSON.stringify(value).slice(1, -1),
    value.replace(/'\\''|''|\\(\W)/g, (_, escaped = "'") => escaped),
    value.replace(/[&<>]/g, (sign) => `&${{ "&": "amp", "<": "lt" }[sign] ?? "gt"};`),
    ...(value.length <= MAX_ENCODED ? [Buffer.from(value).toString("base64")] : []),
    value.replace(/\\(["\\/])/g, "$1"),
    encodeURIComponent(value.toWellFormed()),
    value.replace(/%[0-7][\da-f]/gi, decodeURIComponent),
  ]);
}
