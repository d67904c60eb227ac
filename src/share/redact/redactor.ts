import { sanitize } from "../../text/sanitize.js";
import { isImage } from "../images.js";
import { mapStrings, type Place } from "../strings.js";
import { findInField, findReplacement, isSecretNumber } from "./fields.js";
import { type Finding, findAll, HOME, merged, withMarks } from "./finding.js";
import { ANY_HOME, homePattern } from "./home.js";
import { KnownSecrets } from "./known-secrets.js";
import { apartFromMarks, Marks } from "./marks.js";
import { recognise } from "./recognise.js";

export interface RedactionOptions {
  /** This machine's home folder. */
  home?: string;
  /** Also those that a text only mentions. Otherwise they stay, so that `~` means one folder. */
  hidesEveryHome?: boolean;
  /** The user's own, each with the flag `g`. */
  patterns?: RegExp[];
  /** Counts the places that are changed, by kind. */
  counts: Map<string, number>;
}

/** Tells the keys and words that give data its structure, which no pattern may change. */
export interface Structure {
  hasKey(key: string, parent: Place | undefined): boolean;
  hasValue(text: string, place: Place): boolean;
}

type Finder = (text: string) => Finding[];

const INVISIBLE = /[^\P{Cc}\t\n\r]|[\u202a-\u202e\u2066-\u2069]/u;
const HOME_MARK = { kind: HOME, text: "~" };

/** Takes secrets out in two passes: `learn` all the data, so that a value named anywhere is known, then `clean` it. */
export class Redactor {
  private readonly known = new KnownSecrets();
  private readonly marks = new Marks();
  private readonly homes: RegExp[];

  constructor(
    private readonly options: RedactionOptions,
    folders: (string | undefined)[] = [],
  ) {
    this.homes = [homePattern(options.home, folders) ?? [], options.hidesEveryHome ? ANY_HOME : []].flat();
  }

  learn(data: unknown): void {
    // An export that is redacted again can have placeholders anywhere, and no new secret may get one of those.
    mapStrings(data, { value: (text) => this.marks.reserve(text) });
    const lists = new Set<unknown>();
    const read = (text: string, place?: Place): string => {
      if (place && isImage(text, place)) return text;
      // A key can come as a list of its lines, as in a notebook.
      if (Array.isArray(place?.holder) && text.includes("PRIVATE KEY") && !lists.has(place.holder)) {
        lists.add(place.holder);
        read(place.holder.filter((line) => typeof line === "string").join("\n"));
      }
      for (const each of INVISIBLE.test(text) ? [sanitize(text), text] : [text]) this.learnText(each, place);
      return text;
    };
    // The same few keys come in every record.
    const keys = new Set<string>();
    const collect = (key: string) => {
      keys.add(key);
      return key;
    };
    const number = (value: number, place: Place) => (isSecretNumber(value, place) ? read(String(value), place) : value);
    mapStrings(data, { value: read, number, key: collect });
    for (const key of keys) read(key);
  }

  remember(secret: string, kind: string): void {
    this.known.add(secret, kind);
  }

  clean<T>(data: T, structure?: Structure): T {
    const cleanField = (text: string, place: Place) =>
      this.cleanPieces([text], (visible) => findInField(visible, place)).join("");
    return mapStrings(data, {
      value: (text, place) =>
        structure?.hasValue(text, place) || isImage(text, place) ? text : cleanField(text, place),
      number: (value, place) => (isSecretNumber(value, place) ? cleanField(String(value), place) : value),
      key: (key, parent) => (structure?.hasKey(key, parent) ? key : this.cleanPieces([key]).join("")),
    });
  }

  /** Cleans the text that the pieces make up together, and returns as many. `findMore` adds what the caller knows. */
  cleanPieces(pieces: string[], findMore: Finder = () => []): string[] {
    const text = pieces.join("");
    if (INVISIBLE.test(text)) {
      // A colour can split a secret, as `grep` does, which is whole again once a page drops the escapes.
      const visible = sanitize(text);
      const findings = this.find(visible, findMore);
      const all = pieces.map((_, position) => (position === 0 ? visible : ""));
      if (findings.length > 0) return this.mark(all, visible, findings);
    }
    return this.mark(pieces, text, this.find(text, findMore));
  }

  private mark(pieces: string[], text: string, findings: Finding[]): string[] {
    if (findings.length === 0) return pieces;
    const { counts } = this.options;
    const marks = findings.map((finding) => {
      const mark = finding.kind === HOME ? HOME_MARK : this.marks.of(secretOf(finding, text), finding.kind);
      if (!finding.continues) counts.set(mark.kind, (counts.get(mark.kind) ?? 0) + 1);
      return mark.text;
    });
    return withMarks(pieces, findings, marks);
  }

  private find(text: string, findMore: Finder): Finding[] {
    const homes = this.homes.flatMap((pattern) => findAll(text, pattern, HOME));
    return merged(this.recognise(text, findMore).concat(apartFromMarks(text, this.known.find(text)), homes));
  }

  private recognise(text: string, findMore: Finder): Finding[] {
    const own = this.options.patterns?.flatMap((pattern) => findAll(text, pattern, "pattern")) ?? [];
    const found = recognise(text).concat(findMore(text));
    return apartFromMarks(text, found).concat(apartFromMarks(text, own, true));
  }

  private learnText(text: string, place: Place | undefined): void {
    const findings = this.recognise(text, () =>
      place ? findInField(text, place).concat(findReplacement(text, place, this.known)) : [],
    );
    // Numbered now, in the order of the data, so that what is added to a session changes no earlier number.
    for (const finding of merged(findings)) this.marks.of(secretOf(finding, text), finding.kind);
    for (const finding of findings) {
      this.known.add(secretOf(finding, text), finding.kind, text.slice(finding.start, finding.end));
    }
  }
}

const secretOf = ({ secret, start, end }: Finding, text: string) => secret ?? text.slice(start, end);
