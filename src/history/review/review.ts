import { includesRun } from "../../insights/breakages.js";
import { FINDING_KINDS } from "../../insights/findings/kinds.js";
import type { CheckResult, Finding, LastResult } from "../../insights/report.js";
import { type PriceFields, priceFields } from "../../pricing/bill.js";
import { loadPrices } from "../../pricing/overrides.js";
import { relativeTo, resolveIn } from "../../text/paths.js";
import type { AttributedFile, Change, Contributor } from "./change.js";
import { type Evidence, evidenceOf } from "./evidence.js";

/** A change with its evidence, as plain JSON. docs/review.md says what each field means. */
export interface Review {
  title: string;
  base?: string;
  head?: string;
  commits: number;
  hasUncommittedWork: boolean;
  sessions: ReviewedSession[];
  files: ReviewedFile[];
  checks: (CheckResult & Pick<LastResult, "ranAfterLastEdit"> & { sessionId: string })[];
  findings: (Omit<Finding, "isOpen"> & { sessionId: string })[];
}

export interface ReviewedSession extends PriceFields {
  id: string;
  shortId: string;
  agent?: string;
  title: string;
  models: string[];
  lines: number;
  prompts: (PriceFields & { turn: number; blockId: string; lines: number; text?: string; proposal?: string })[];
}

export interface ReviewedFile extends Omit<AttributedFile, "added"> {
  added: number;
  attributed: number;
  /** The added lines, in runs that one session wrote, or none. */
  ranges: { start: number; end: number; sessionId?: string }[];
}

type ContributorWithEvidence = Contributor & Evidence;

const NO_EVIDENCE: Evidence = { turns: [], checks: [], findings: [] };
/** Of the lines that the change added. */
const BYSTANDER_SHARE = 0.1;
const DAY_MS = 24 * 3_600_000;

export async function reviewOf(change: Change): Promise<Review> {
  const prices = loadPrices();
  const contributors: ContributorWithEvidence[] = [];
  for (const each of change.contributors) {
    const evidence = isBystander(each, change) ? NO_EVIDENCE : await evidenceOf(each, change, prices);
    contributors.push({ ...each, ...evidence });
  }
  const findings = contributors.flatMap(({ session, findings }) =>
    findings.map(({ isOpen: _, ...finding }) => ({ ...finding, sessionId: session.id })),
  );
  return {
    title: change.title,
    base: change.base,
    head: change.head,
    commits: change.commits.length,
    hasUncommittedWork: change.until === Number.POSITIVE_INFINITY,
    sessions: contributors.map(reviewedSession),
    files: change.files.map(reviewedFile),
    checks: lastChecks(contributors, change),
    // A fork holds what its parent did.
    findings: [
      ...new Map(findings.map((each) => [`${each.kind} ${each.blockId} ${each.time} ${each.summary}`, each])).values(),
    ].sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind)),
  };
}

/** A change can move or reformat a few lines of an old session. What else that one did is no part of the change. */
function isBystander({ session, edits }: Contributor, { since, firstAuthored, files }: Change): boolean {
  // After a rebase the base is newer than the work.
  const start = firstAuthored < since ? firstAuthored - DAY_MS : since;
  return (
    session.end < start && edits.length < BYSTANDER_SHARE * files.reduce((sum, { added }) => sum + added.length, 0)
  );
}

function reviewedSession({
  session: { id, shortId, agent, title, bill },
  edits,
  turns,
}: ContributorWithEvidence): ReviewedSession {
  return {
    ...{ id, shortId, agent, title, lines: edits.length, ...priceFields(bill) },
    models: [...new Set(edits.flatMap(({ model }) => model ?? []))],
    prompts: turns.map(({ turn, blockId, lines, prompt, proposal, cost }) => ({
      ...{ turn, blockId, lines, text: prompt?.text, proposal: proposal?.text },
      ...(cost && priceFields(cost)),
    })),
  };
}

function reviewedFile({ added, ...file }: AttributedFile): ReviewedFile {
  const ranges: ReviewedFile["ranges"] = [];
  for (const { line, edit } of added) {
    const last = ranges.at(-1);
    if (last?.end === line - 1 && last.sessionId === edit?.session.id) last.end = line;
    else ranges.push({ start: line, end: line, sessionId: edit?.session.id });
  }
  return { ...file, added: added.length, attributed: added.filter(({ edit }) => edit).length, ranges };
}

const OUTCOMES = ["failed", "passed", "unknown"];

/** A later session's run takes the place of those that it covers, and its edits outdate the others. */
function lastChecks(contributors: ContributorWithEvidence[], { lastEdit }: Change): Review["checks"] {
  const all = contributors
    .flatMap(({ session, checks }) => checks.map((check) => ({ ...check, session, time: check.time ?? session.start })))
    .sort((a, b) => b.time - a.time);
  type Check = (typeof all)[number];
  const nameOf = ({ session, run }: Check) =>
    `${relativeTo(`${session.cwd}`, `${resolveIn(session.cwd, run.cwd ?? ".")}/`)} ${run.command}`;
  const replaces = (later: Check, earlier: Check) =>
    later.session !== earlier.session &&
    (later.run.outcome !== "unknown" || earlier.run.outcome === "unknown") &&
    (nameOf(later) === nameOf(earlier) || (later.run.outcome === "passed" && includesRun(later.run, earlier.run)));
  return all
    .filter((check, at) => !all.slice(0, at).some((later) => replaces(later, check)))
    .map(({ session, time, result: { editsAfter: _, ...result } }) => ({
      ...result,
      sessionId: session.id,
      ranAfterLastEdit: result.ranAfterLastEdit && time >= lastEdit,
    }))
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome));
}
