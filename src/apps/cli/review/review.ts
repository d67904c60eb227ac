import { homedir } from "node:os";
import { extname } from "node:path";
import { type Review, reviewOf } from "../../../history/review/review.js";
import { describeReview, isUnchecked } from "../../../history/review/wording.js";
import { paragraph, paragraphsToText } from "../../../render/paragraph.js";
import type { Session } from "../../../sessions/session.js";
import { jsonLine } from "../../../text/json.js";
import { noteDoubted } from "../doubts.js";
import { note, Output } from "../output.js";
import { viewCommand } from "../sessions/next-steps.js";
import { askHistory, whyNoSessions } from "../sessions/open.js";
import { writeOut } from "../write-out.js";
import type { Gate, ReviewFlags } from "./flags.js";
import { drawReview } from "./review-output.js";

const EXTENSIONS: Record<string, ReviewFlags["format"]> = {
  ...{ ".md": "markdown", ".markdown": "markdown" },
  ...{ ".html": "html", ".htm": "html", ".json": "json" },
};
const PIPED = { columns: 160, rows: 80 };
/** For the hint, and the shell's next prompt. */
const SPARE_ROWS = 3;

export async function review(range: string | undefined, flags: ReviewFlags): Promise<void> {
  const change = await askHistory(flags.root, (history) => history.change({ range, base: flags.base }));
  const found = await reviewOf(change);
  const sessions = change.contributors.map(({ session }) => session);
  const { out = "-" } = flags;
  const format = flags.json ? "json" : (flags.format ?? EXTENSIONS[extname(out).toLowerCase()] ?? "text");
  const isShared = format === "markdown" || format === "html" || Array.isArray(flags.redact);
  const shown = isShared && flags.redact !== false ? await redacted(found, sessions, flags) : found;

  // First, so that a reader who stops early cannot open the gate.
  const closed = [...new Set(flags.failOn)].filter((gate) => isFailing(found, gate));
  if (closed.length > 0) process.exitCode = 1;
  // Before the review, whose top they would push off the screen.
  change.printWarnings();
  noteDoubted(sessions, flags.root);
  const isEmpty = found.files.length === 0;
  if (!isEmpty || format !== "text")
    writeOut(
      out,
      [await textOf(shown, format, sessions, flags)],
      sessions.map(({ path }) => path),
    );

  if (isEmpty)
    note(`nothing has changed in ${found.title}.${range ? "" : " For the last commit: toolreel review HEAD"}`);
  else if (change.total === 0) note(whyNoSessions(change));
  if (out !== "-" && (!isEmpty || format !== "text")) note(`wrote the review to ${out}`);
  if (closed.length > 0) note(`the review fails on ${closed.join(", ")}`);
}

async function redacted(review: Review, sessions: Session[], { redact }: ReviewFlags): Promise<Review> {
  const { redactedReview } = await import("../../../share/review/redact.js");
  return redactedReview(review, sessions, { home: homedir(), patterns: redact || [], counts: new Map() });
}

function isFailing(review: Review, gate: Gate): boolean {
  if (gate === "failed_check") return review.checks.some(({ outcome }) => outcome === "failed");
  return gate === "unchecked" ? isUnchecked(review) : review.findings.some(({ kind }) => kind === gate);
}

async function textOf(review: Review, format: ReviewFlags["format"], sessions: Session[], flags: ReviewFlags) {
  if (format === "json") return jsonLine(review);
  const worded = describeReview(review);
  if (format === "markdown") return (await import("../../../share/review/markdown.js")).reviewMarkdown(worded);
  if (format === "html") return (await import("../../../share/review/html.js")).reviewHtml(worded);

  const screen = (flags.out ?? "-") === "-" ? new Output() : undefined;
  const { columns, rows } = screen?.isTerminal && process.stdout.columns ? process.stdout : PIPED;
  const isWhole = flags.all || !screen;
  const drawn = drawReview(
    worded,
    isWhole ? { columns: Number.POSITIVE_INFINITY } : { columns, rows: rows - SPARE_ROWS },
  );
  const { sessionId, blockId } =
    worded.parts.flatMap((part) => part.rows).find(({ place }) => place?.blockId)?.place ?? {};
  const session = sessions.find(({ id }) => id === sessionId);
  const hint = session && blockId && viewCommand(session, { viewPath: session.path, blockId }, flags.root);
  if (hint) drawn.push(paragraph(""), paragraph(`$ ${hint.replaceAll("\n", " ")}`, "dim"));
  return paragraphsToText(drawn, screen?.color);
}
