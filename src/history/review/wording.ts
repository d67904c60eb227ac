// A review in words, for the screen, Markdown and HTML alike.
import { excerptOf } from "../../insights/labels.js";
import { OUTCOMES } from "../../insights/summary-wording.js";
import { costText, priceIn } from "../../pricing/bill.js";
import type { Style } from "../../render/paragraph.js";
import { formatCount, plural } from "../../text/format.js";
import { sumBy } from "../../text/groups.js";
import { oneLine } from "../../text/sanitize.js";
import type { Review, ReviewedFile, ReviewedSession } from "./review.js";

/** Only `quote` may hold text from a log or a repository. */
export interface Row {
  lead: string;
  style: Style;
  quote: string;
  tail?: string;
  place?: { sessionId: string; shortId: string; turn?: number; blockId?: string };
  details: Row[];
}

export interface Part {
  key: "findings" | "checks" | "sessions" | "files";
  title: string;
  summary: string;
  /** The most important first. */
  rows: Row[];
}

export interface WordedReview {
  title: string;
  summary: string;
  parts: Part[];
}

/** It is only all or none when it is exactly that. */
const percent = (part: number, whole: number) =>
  `${part === 0 || part === whole ? (100 * part) / whole : Math.min(99, Math.max(1, Math.round((100 * part) / whole)))}%`;
const row = (lead: string, quote: string, rest: Partial<Row> = {}): Row => ({
  ...{ lead, quote: excerptOf(quote), style: "plain", details: [] },
  ...rest,
});

export function describeReview(review: Review): WordedReview {
  const { sessions, files } = review;
  const shortIds = new Map(sessions.map(({ id, shortId }) => [id, shortId]));
  const placeOf = ({ sessionId, turn, blockId }: Omit<NonNullable<Row["place"]>, "shortId">) => ({
    ...{ sessionId, turn, blockId },
    shortId: oneLine(shortIds.get(sessionId) ?? ""),
  });
  const [added, attributed] = [sumBy(files, (file) => file.added), sumBy(files, (file) => file.attributed)];
  const scope = [
    review.commits > 0 && plural(review.commits, "commit"),
    review.hasUncommittedWork && "uncommitted work",
  ];
  const size = `${plural(files.length, "file")}, +${formatCount(added)} −${formatCount(sumBy(files, (file) => file.removed))}`;
  const unseen = "unknown, as no session was found";

  const findings: Part = {
    key: "findings",
    title: "Findings",
    summary:
      review.findings.length > 0 ? `${review.findings.length} to look at` : sessions.length > 0 ? "none" : unseen,
    rows: review.findings.map((each) =>
      row(`! ${each.kind}`, each.summary, { style: "warning", place: placeOf(each) }),
    ),
  };
  const checks: Part = {
    key: "checks",
    title: "Checks",
    summary: sessions.length > 0 ? verdictOnChecks(review) : unseen,
    rows: review.checks
      .toSorted((a, b) => rankOf(a) - rankOf(b))
      .map((check) => {
        const { outcome, command, ranAfterLastEdit, lines } = check;
        const words = `${outcome === "unknown" ? "no outcome" : outcome} ${ranAfterLastEdit ? "after" : "before"} the last edit`;
        return row(`${OUTCOMES[outcome].mark} ${words}`, command, {
          style: outcome === "passed" && !ranAfterLastEdit ? "warning" : OUTCOMES[outcome].style,
          place: placeOf(check),
          details: lines.map((line) => row("", line, { style: "dim" })),
        });
      }),
  };
  // An old session of which a few lines only moved has no prompts here, and its cost is not the change's.
  const workers = sessions.filter(({ lines, prompts }) => lines === 0 || prompts.length > 0);
  const cost = {
    cost: sumBy(workers, (each) => each.costUsd),
    unpriced: workers.flatMap((each) => each.unpriced ?? []),
  };
  const share =
    added > 0
      ? `, explaining ${formatCount(attributed)} of ${plural(added, "added line")} (${percent(attributed, added)})`
      : "";
  return {
    title: oneLine(review.title),
    summary: [scope.filter(Boolean).join(" and "), size].filter(Boolean).join(": "),
    parts: [
      findings,
      checks,
      {
        key: "sessions",
        title: "Sessions",
        summary:
          sessions.length > 0
            ? `${sessions.length}${share}${workers.length > 0 ? `; whole cost ${costText(cost)}` : ""}`
            : "none explains this change",
        rows: sessions.map(describeSession),
      },
      {
        key: "files",
        title: "Files",
        summary:
          added > attributed
            ? `${plural(added - attributed, "added line")} unattributed`
            : added > 0
              ? "every added line is attributed"
              : "no line was added",
        rows: files
          .toSorted((a, b) => b.added - b.attributed - (a.added - a.attributed) || b.added - a.added)
          .map(describeFile),
      },
    ],
  };
}

const rankOf = ({ outcome, ranAfterLastEdit }: Review["checks"][number]) =>
  outcome === "failed" ? 0 : outcome === "unknown" ? 3 : ranAfterLastEdit ? 1 : 2;

export const isUnchecked = ({ sessions, checks }: Review) =>
  sessions.some(({ lines }) => lines > 0) &&
  !checks.some(({ outcome, ranAfterLastEdit }) => outcome !== "unknown" && ranAfterLastEdit);

function verdictOnChecks({ checks }: Review): string {
  if (checks.length === 0) return "none were seen";
  const counts = [0, 1, 2, 3].map((rank) => checks.filter((check) => rankOf(check) === rank).length);
  const words = ["failed", "passed after the last edit", "passed before the last edit", "without an outcome"];
  return counts.flatMap((count, rank) => (count > 0 ? `${count} ${words[rank]}` : [])).join(", ");
}

function describeSession({ id, shortId, agent, models, title, lines, prompts, ...cost }: ReviewedSession): Row {
  const place = { sessionId: id, shortId: oneLine(shortId) };
  const details = prompts
    .toSorted((a, b) => b.lines - a.lines)
    .map(({ turn, blockId, text = "", proposal, lines, ...cost }) => {
      const price = (cost.costUsd !== undefined || cost.unpriced) && costText(priceIn(cost));
      return row(`turn ${turn}`, proposal && text.length < 80 ? `${text} ← ${proposal}` : text, {
        tail: [plural(lines, "line"), price].filter(Boolean).join(", "),
        place: { ...place, turn, blockId },
      });
    });
  return row(plural(lines, "line"), `${[agent, ...models].filter(Boolean).join(" ")}: ${title}`, {
    ...{ style: "strong", place, details },
    tail: costText(priceIn(cost)),
  });
}

function describeFile({ path, added, attributed, removed, isBinary, isDeleted }: ReviewedFile): Row {
  const tail = isBinary ? "binary" : isDeleted ? "deleted" : `+${formatCount(added)} −${formatCount(removed)}`;
  return row(added > 0 ? percent(attributed, added) : "-", path, { tail, style: attributed < added ? "plain" : "dim" });
}
