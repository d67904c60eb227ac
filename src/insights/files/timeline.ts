import type { FileChange } from "../../transcript/blocks.js";
import type { FileText, Replacement } from "../../transcript/facts.js";
import type { Place } from "../report.js";
import { indented } from "./indent.js";
import type { LineEnd } from "./line-ends.js";
import { blurred, type Hunk, type Line, linesOf, MAX_LINES, parseHunks, splitLines, TRUST } from "./lines.js";
import { relocated, replaceIn, unplacedHunks } from "./replace.js";
import { type Doubt, Lineage, Version } from "./version.js";

/** `null` where there is no such file. */
export type State = Version | null;

export interface Moment extends Place {
  time?: string;
}

/** What the log says of one file, at one moment. */
export type Evidence = Moment &
  (
    | { type: "change"; change: FileChange }
    /** The file goes to another path, or comes from one. */
    | { type: "move"; carrier: { state?: State }; isArrival: boolean }
    | { type: "read"; read: Omit<FileText, "path"> }
    | { type: "absent" }
    | { type: "line-end"; lineEnd: LineEnd }
    /** With `editedSince`, it counts only for a file that has a change from that turn on. */
    | { type: "doubt"; by: Doubt["by"]; editedSince?: number }
  );

export interface Step extends Moment {
  /** `outside`: the file turned out to differ from what the steps before had made it. */
  cause: "edit" | "outside";
  before: State;
  after: State;
  /** The hunks of a patch whose place in the file is not known. */
  unplaced?: string;
  /** It may have changed the file after this step, and no later text of the whole file shows that it did not. */
  doubtedBy?: Doubt;
}

/** Replays the evidence on one file. */
export class Timeline {
  readonly steps: Step[] = [];
  /** The file is not in UTF-8, so its logged texts do not give back its bytes. */
  isDecoded = false;
  /** How often a whole text that the edits had led to was logged again, and how often it differed. For tests of accuracy. */
  readonly checks = { confirmed: 0, contradicted: 0 };
  /** A command that may have changed the file before the first edit. */
  precededBy: Doubt | undefined;
  /** Its first step wrote it whole, and nothing shows whether there was such a file before. */
  mayHaveExisted = false;
  private state: State = new Version();
  private isBlank = true;
  private isUnchecked = false;

  constructor(
    readonly path: string,
    readonly isOftenCrlf: boolean,
  ) {}

  get current(): State {
    return this.state;
  }

  take(evidence: Evidence): void {
    const { turn, blockId, time } = evidence;
    const moment = { turn, blockId, time };
    if (evidence.type === "change") {
      this.change(evidence.change, moment);
    } else if (evidence.type === "read") {
      const { text, firstLine, reachesEnd, fidelity } = evidence.read;
      const lines = linesOf(text, fidelity ? TRUST.lineEndUnsure : TRUST.exact);
      const last = lines.at(-1);
      if (last && fidelity === "last-line-end") last.trust = TRUST.mayBeUnended;
      if (fidelity === "decoded") this.isDecoded = true;
      if (firstLine < MAX_LINES) this.observe([[firstLine - 1, lines]], reachesEnd, moment);
    } else if (evidence.type === "absent") {
      this.findAbsent(moment);
    } else if (evidence.type === "move") {
      if (evidence.isArrival && this.isBlank) this.state = null;
      if (!evidence.isArrival) evidence.carrier.state = this.state;
      this.step("edit", evidence.isArrival ? (evidence.carrier.state ?? new Version()) : null, moment);
    } else if (evidence.type === "line-end") {
      this.findLineEnd(evidence.lineEnd, moment);
    } else {
      this.doubt({ turn, blockId, by: evidence.by }, evidence.editedSince);
    }
  }

  private doubt(doubt: Doubt, editedSince: number | undefined): void {
    const last = this.steps.at(-1);
    if (last && last.turn >= (editedSince ?? 0)) last.doubtedBy ??= doubt;
    // What was read so far may no longer hold, and nothing rests on it yet.
    if (!last && editedSince === undefined) [this.state, this.isBlank, this.precededBy] = [this.unknown(), true, doubt];
  }

  private findLineEnd(lineEnd: LineEnd, moment: Moment): void {
    const { state } = this;
    const known = state?.lineage.lineEnd;
    if (!state || known === lineEnd || known === "mixed") return;
    const last = this.steps.at(-1);
    // After a command that may have rewritten the file, CRLF says nothing of the versions before it.
    if (!known && (lineEnd === "lf" || !last?.doubtedBy)) state.lineage.lineEnd = lineEnd;
    else if (!last) this.state = state.converted(lineEnd);
    else this.step("outside", state.converted(lineEnd), moment).doubtedBy = last.doubtedBy;
  }

  /** A version that takes over nothing from the present one but a guess at its line ends. */
  private unknown(): Version {
    return new Version(new Lineage(this.state?.lineage.likelyLineEnd));
  }

  private findAbsent(moment: Moment): void {
    if (this.steps.length > 0 && this.state) this.step("outside", null, moment);
    this.state = null;
    this.isBlank = false;
  }

  private change(change: FileChange, moment: Moment): void {
    const { action, content, before, after, diff, replacements, fidelity } = change;
    if (fidelity === "decoded") this.isDecoded = true;
    const whole = (text: string | undefined) =>
      text === undefined || fidelity === "gaps" ? new Version() : Version.of(linesOf(text, TRUST.exact));
    const trust = fidelity === "line-ends" || fidelity === "dedented" ? TRUST.lineEndUnsure : TRUST.exact;
    const original = action === "delete" ? content : before;
    if (original !== undefined) this.observe([[0, linesOf(original, trust)]], true, moment);
    if (action !== "update") {
      // Codex also "adds" a file that exists, and then what was read of it still stands.
      if (action === "create" && this.isBlank) {
        this.mayHaveExisted = change.mayHaveExisted === true;
        this.findAbsent(moment);
      }
      this.step("edit", action === "create" ? whole(content) : null, moment);
      return;
    }
    if (replacements?.[0]?.appends && !this.state) {
      this.step("edit", whole(replacements[0].new), moment);
      return;
    }

    let hunks = diff ? parseHunks(diff, fidelity === "line-ends" ? TRUST.indentUnsure : trust) : undefined;
    if (hunks && fidelity === "dedented") hunks = indented(hunks, this.state?.lines, replacements ?? []);
    if (hunks && change.byShell && this.state?.isFilled) hunks = relocated(hunks, this.state);
    if (hunks && replacements) sharpen(hunks, replacements);
    const oldSides = (hunks ?? []).map(
      ({ start, rows }): Run => [start, rows.flatMap((row) => (row.sign === "+" ? [] : row.line))],
    );
    const old = this.observe(oldSides, false, moment);
    const replaced = replacements && fidelity !== "gaps" ? replaceIn(old, replacements, trust) : undefined;
    let next = hunks ? old.patched(hunks) : diff === "" ? old : replaced;
    // The hunks say where, and the replacements how it is spelt.
    if (hunks && replaced) next?.learnSpelling(replaced, hunks);
    if (after !== undefined) {
      const lines = linesOf(after, TRUST.exact);
      // Even with other line ends, what was written shows the lines that the hunks left alone.
      const loose = linesOf(after.replaceAll("\r\n", "\n"), TRUST.lineEndUnsure);
      const shown = fidelity === "line-ends" ? loose : lines;
      if (next?.fits(0, shown, true)) next.learn(0, shown, true);
      next = Version.of(lines);
    }
    this.step("edit", next ?? this.unknown(), moment, next ? undefined : unplacedHunks(replacements ?? []));
  }

  /** Takes in lines of the file as it is now. If they do not fit, something else has changed it. */
  private observe(runs: Run[], reachesEnd: boolean, moment: Moment): Version {
    const { state } = this;
    const fits = state !== null && runs.every(([start, lines]) => state.fits(start, lines, reachesEnd));
    const isAll = reachesEnd && runs[0]?.[0] === 0;
    if (isAll && this.isUnchecked && state?.isWhole) this.checks[fits ? "confirmed" : "contradicted"]++;
    const version = fits ? state : this.unknown();
    const last = this.steps.at(-1);
    if (!fits && last) this.step("outside", version, moment);
    if (isAll) this.isUnchecked = false;
    if (fits && isAll && last?.doubtedBy) this.lift(last, state);
    for (const [start, lines] of runs) version.learn(start, lines, reachesEnd);
    this.state = version;
    this.isBlank = false;
    return version;
  }

  /** A whole text fits, so the doubt is over, but for the earlier versions whose gaps it fills. */
  private lift(last: Step, state: Version): void {
    if (!state.isWhole) {
      const earlier = this.steps.map(({ before }) => before).filter((version) => version !== state);
      // The present version also stands for the end of its own turn.
      if (last.doubtedBy?.turn !== last.turn) earlier.push(state);
      for (const version of earlier) if (version?.lineage === state.lineage) version.filledInAfter ??= last.doubtedBy;
    }
    last.doubtedBy = undefined;
  }

  private step(cause: Step["cause"], after: State, moment: Moment, unplaced?: string): Step {
    const last = this.steps.at(-1);
    const doubtedBy = after && after.lineage === this.state?.lineage ? last?.doubtedBy : undefined;
    const step = { ...moment, cause, before: this.state, after, unplaced, doubtedBy };
    this.steps.push(step);
    this.state = after;
    this.isBlank = false;
    this.isUnchecked = cause === "edit";
    return step;
  }
}

type Run = [start: number, lines: Line[]];

/** Gives the hunks' lines back their tabs, where a replacement has the whole line. */
function sharpen(hunks: Hunk[], replacements: Replacement[]): void {
  const spellings = (side: "old" | "new") => {
    const lines = replacements.flatMap((each) => splitLines(each[side]).filter((text) => /^\s+\S/.test(text)));
    return new Map(lines.map((text) => [blurred(text), /^\s*/.exec(text)?.[0] ?? ""]));
  };
  const [old, fresh] = [spellings("old"), spellings("new")];
  for (const { sign, line } of hunks.flatMap(({ rows }) => rows)) {
    const indent =
      line.trust === TRUST.indentUnsure && sign !== " " && (sign === "+" ? fresh : old).get(blurred(line.text));
    if (indent) Object.assign(line, { text: indent + line.text.trimStart(), trust: TRUST.lineEndUnsure });
  }
}
