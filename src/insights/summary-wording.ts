import type { Style } from "../render/paragraph.js";
import { baseName } from "../render/presenters/parts.js";
import { formatCount, plural } from "../text/format.js";
import { oneLine } from "../text/sanitize.js";
import { excerptOf } from "./labels.js";
import type { EditedFile, Ending, LastResult, MadeCommit, Summary } from "./report.js";
import { type Item, item, type Line, line, listed, type Section } from "./section.js";

const LABEL_WIDTH = 9;
const SHOWN_CHECKS = 3;
const SHOWN_FAILURES = 8;

export const OUTCOMES: Record<LastResult["outcome"], { mark: string; style: Style }> = {
  failed: { mark: "✗", style: "error" },
  passed: { mark: "✓", style: "success" },
  unknown: { mark: "?", style: "dim" },
};

const ENDINGS: Record<Ending["kind"], [words: string, style: Style]> = {
  reply: ["with a reply", "plain"],
  question: ["on a question to the user", "warning"],
  error: ["on an error", "error"],
  interrupted: ["when the user stopped it", "warning"],
  working: ["in mid-work, or is still going, at", "warning"],
  unanswered: ["on a prompt with no reply", "warning"],
};

export const commitText = ({ hash, subject }: MadeCommit) =>
  [hash, subject].filter(Boolean).join(" ") || "no hash shown";

export function describeSummary({ asked, turns, branch, commits, files, checks, todos, ending }: Summary): Section {
  const last = commits.at(-1);
  const items = [
    asked && row("Asked", line(asked.text, "strong", asked)),
    files.length > 0 && describeFiles(files),
    last &&
      row(
        "Commits",
        line(`${commits.length > 1 ? `${commits.length}, the last ` : ""}${commitText(last)}`, "plain", last),
        commits.length > 1 ? commits.map((commit) => line(commitText(commit), "dim", commit)) : [],
      ),
    ...describeChecks(checks),
    todos[0] &&
      row(
        "To do",
        line(`${todos.length} open: ${todos.map(({ text }) => text).join("; ")}`, "warning", todos[0]),
        todos.length > 1 ? todos.map((todo) => line(todo.text, "dim", todo)) : [],
      ),
    ending && describeEnding(ending),
  ];
  const summary = `${plural(turns, "turn")}${branch ? ` on the branch ${oneLine(branch)}` : ""}`;
  return { key: "summary", title: "Summary", summary, items: items.filter((each) => !!each) };
}

function row(label: string, { text, ...rest }: Line, details: Line[] = []): Item {
  const padded = label.padEnd(LABEL_WIDTH);
  return item({ ...rest, label: padded, text: padded + text }, details);
}

function countsOf(files: EditedFile[]): string | undefined {
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + (file[name] ?? Number.NaN), 0);
  return Number.isNaN(sum("added")) ? undefined : `+${formatCount(sum("added"))} −${formatCount(sum("removed"))}`;
}

function describeFiles(files: EditedFile[]): Item {
  const names = files.slice(0, 20).map(({ path }) => baseName(path));
  return row(
    "Edited",
    line(`${listed(plural(files.length, "file"), countsOf(files))}: ${names.join(", ")}`),
    files.map((file) => line(listed(file.path, plural(file.edits, "edit"), countsOf([file])), "dim", file)),
  );
}

/** Failures have more room than the others. What does not fit is details. */
function describeChecks(checks: LastResult[]): Item[] {
  const failures = checks.filter(({ outcome }) => outcome === "failed").length;
  const count = Math.max(SHOWN_CHECKS, Math.min(failures, SHOWN_FAILURES));
  const lines = checks.map(({ outcome, command, editsAfter, turn, blockId }) => {
    const verdict = listed(
      outcome === "unknown" ? "no outcome" : outcome,
      editsAfter > 0 && `${plural(editsAfter, "edit")} since`,
    );
    return line(`${OUTCOMES[outcome].mark} ${verdict}: ${excerptOf(command)}`, OUTCOMES[outcome].style, {
      turn,
      blockId,
    });
  });
  if (lines.length === 0) return [row("Checks", line("none were run", "dim"))];
  const rest = lines.length > count + 1 ? lines.splice(count) : [];
  const rows = lines.map((each, at) => row(at === 0 ? "Checks" : "", each));
  const more =
    failures > count
      ? line(`and ${rest.length} more, ${failures - count} failing`, "error")
      : line(`and ${rest.length} more, none failing`, "dim");
  return rest.length > 0 ? [...rows, row("", more, rest)] : rows;
}

function describeEnding(ending: Ending): Item {
  const [words, style] = ENDINGS[ending.kind];
  return row("Ended", line(ending.text ? `${words}: ${ending.text}` : words, style, ending));
}
