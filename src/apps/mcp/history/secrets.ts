import { readLog } from "../../../agents/reading/read-log.js";
import type { Session } from "../../../sessions/session.js";
import { BLOCK_STRUCTURE } from "../../../share/redact/block-structure.js";
import type { Finding } from "../../../share/redact/finding.js";
import { Redactor } from "../../../share/redact/redactor.js";
import { mapStrings } from "../../../share/strings.js";
import { statOf } from "../../../sources/stat.js";
import { homeFolder } from "../../../storage/folders.js";
import type { Block } from "../../../transcript/blocks.js";
import type { TranscriptEvent } from "../../../transcript/events.js";

const KEPT_LOGS = 50;
/** Learning from a larger log would hold up a search for seconds. */
const MAX_SEARCHED_BYTES = 20_000_000;

function valuesIn(data: unknown): string[] {
  const values: string[] = [];
  const keep = (value: string | number) => `${values[values.push(`${value}`) - 1]}`;
  mapStrings(data, { value: keep, number: keep });
  return values;
}

/** The places where a value has its lines to itself. */
function linesOf(value: string, text: string): Finding[] {
  const [lines, wanted] = [`\n${text}\n`, `\n${value}\n`];
  const findings: Finding[] = [];
  for (let start = lines.indexOf(wanted); start >= 0; start = lines.indexOf(wanted, start + 1))
    findings.push({ kind: "named-value", start, end: start + value.length });
  return findings;
}

function learnFields(cleaner: Cleaner, event: TranscriptEvent): void {
  const call = event.type === "block" && event.block.kind === "tool_call" ? event.block : undefined;
  if (call && (call.actions?.[0]?.type ?? "mcp") === "mcp") cleaner.learnFields(call.input);
}

/** Redacts one session's texts. Each is cleaned whole, and only then cut. */
export class Cleaner {
  /** What a field's name alone tells to be a secret, however short or plain. */
  private readonly fields = new Set<string>();

  constructor(private readonly redactor: Redactor) {}

  /** Search keeps each value of a call's input as a line, without its name. */
  learnFields(input: unknown): void {
    const cleaned = valuesIn(this.learn(input).redactor.clean(input));
    for (const [at, value] of valuesIn(input).entries())
      if (value !== cleaned[at] && this.text(value) === value) this.fields.add(value);
  }

  learn(data: unknown): this {
    this.redactor.learn(data);
    return this;
  }

  text(text: string): string {
    return this.redactor.clean(text);
  }

  /** For a text that came here cut. The word at the cut goes, as too little of a secret may be left to tell it by. */
  excerpt(text: string): string {
    return this.text(text).replace(/(?<![!-~])[!-~]+…/g, (word) => (word.endsWith("]…") ? word : "…"));
  }

  /** The parts of a text between these offsets, with no part of a secret that crosses one. */
  parts(text: string, offsets: number[]): string[] {
    const pieces = [0, ...offsets].map((start, at) => text.slice(start, offsets[at]));
    return this.redactor.cleanPieces(pieces, (whole) => [...this.fields].flatMap((value) => linesOf(value, whole)));
  }

  block<Kind extends Block>(block: Kind): Kind {
    return this.learn(block).redactor.clean(block, BLOCK_STRUCTURE);
  }
}

/** Knows the secrets of the sessions that were read lately. */
export class Secrets {
  private readonly learnt = new Map<string, { revision: string; cleaner: Promise<Cleaner> }>();

  constructor(private readonly patterns: RegExp[] | undefined) {}

  /** One that knows only what it is taught, and what a secret looks like. */
  fresh(session?: Session): Cleaner {
    return new Cleaner(
      new Redactor({ home: homeFolder(), patterns: this.patterns, counts: new Map() }, [session?.cwd]),
    );
  }

  /** One that has learnt from all of the session: the turn that names a secret is seldom the one that is asked for. */
  of(session: Session, log = session.path): Promise<Cleaner> {
    return this.taught("all", session, log, (cleaner, event) => learnFields(cleaner.learn(event), event));
  }

  /**
   * One for a text out of the index, which lacks thinking and the names of a call's fields. A very large log is read only
   * for those names, and only if the text needs them. Otherwise it learns from the index's `mentions` of the text's words.
   */
  async ofIndexed(session: Session, log: string, mentions: string[] | undefined, hasUnnamedValues: boolean) {
    if (session.size <= MAX_SEARCHED_BYTES) return this.of(session, log);
    const cleaner = hasUnnamedValues ? await this.taught("fields", session, log, learnFields) : this.fresh(session);
    return cleaner.learn(mentions);
  }

  private taught(
    lesson: string,
    session: Session,
    log: string,
    teach: (cleaner: Cleaner, event: TranscriptEvent) => void,
  ) {
    const [key, revision] = [`${lesson} ${log}`, `${session.size} ${session.modified} ${statOf(log)?.size}`];
    const read = async () => {
      const cleaner = this.fresh(session);
      for (const each of new Set([session.path, log]))
        await readLog(each, { emit: (event) => teach(cleaner, event), inBackground: true });
      return cleaner;
    };
    let known = this.learnt.get(key);
    if (known?.revision !== revision) {
      known = { revision, cleaner: read() };
      known.cleaner.catch(() => this.learnt.delete(key));
    }
    this.learnt.delete(key);
    this.learnt.set(key, known);
    const [oldest = ""] = this.learnt.keys();
    if (this.learnt.size > KEPT_LOGS) this.learnt.delete(oldest);
    return known.cleaner;
  }
}
