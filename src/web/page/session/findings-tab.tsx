import { useState } from "preact/hooks";
import type { FileDiff, Line, Section } from "../../../insights/index.js";
import { drawPatch } from "../../../render/diff.js";
import { formatCount, plural } from "../../../text/format.js";
import { oneLine } from "../../../text/sanitize.js";
import { blockHref } from "../route.js";
import { useLoaded } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import { Paragraphs } from "../ui/paragraphs.js";
import { VirtualList } from "../ui/virtual-list.js";
import type { Session } from "./use-session.js";

const REFRESH_MS = 5000;
const FIRST_ITEMS = 8;
const FIRST_DIFF_LINES = 40;
const MAX_LINKED_EDITS = 20;
/** The usage tab has the real chart. */
const SPARKLINE = /^[▁-█]+ /;
const ACTIONS = { create: "Created", update: "Changed", delete: "Deleted" };

function useReport({ source, outline }: Session) {
  const refreshMs = outline.state?.phase === "live" ? REFRESH_MS : undefined;
  const { value: report, error } = useLoaded("", source.report, { refreshMs });
  const notice = error ? (
    <Notice kind="error" title="Cannot analyse this session">
      {error}
    </Notice>
  ) : (
    <Notice kind="loading" title="Analysing…" />
  );
  return { report, notice };
}

export function FindingsTab({ session }: { session: Session }) {
  const { report, notice } = useReport(session);
  if (!report) return notice;
  return (
    <div class="page">
      {report.verdict && <p class="card success">{report.verdict}</p>}
      {report.sections.map((section) => (
        <Findings key={section.key} section={section} />
      ))}
    </div>
  );
}

function Findings({ section: { title, summary, items } }: { section: Section }) {
  const [limit, setLimit] = useState(FIRST_ITEMS);
  return (
    <section class="card findings">
      <header>
        <h2>{title}</h2>
        <span class="dim">{summary.replace(SPARKLINE, "")}</span>
      </header>
      <ul>
        {items.slice(0, limit).map((item) => (
          <li>
            <Finding {...item} />
            {item.details.length > 0 && (
              <div class="details">
                {item.details.map((detail) => (
                  <Finding {...detail} />
                ))}
              </div>
            )}
          </li>
        ))}
      </ul>
      {items.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + 100)}>
          Show more ({items.length} in all)
        </button>
      )}
    </section>
  );
}

function Finding({ text, style, place, source }: Line) {
  return (
    <p class="finding">
      <span class={style}>{text}</span>
      {source && source !== "recorded" && <span class="badge">{source}</span>}
      {place && (
        <a class="turn-link" href={blockHref(place.blockId)}>
          Turn {place.turn}
        </a>
      )}
    </p>
  );
}

export function ChangesTab({ session }: { session: Session }) {
  const { report, notice } = useReport(session);
  if (!report) return notice;
  const { files, shellChanges } = report;
  const caveat =
    shellChanges > 0 &&
    `${plural(shellChanges, "shell command")} may have changed files in ways that the log does not show.`;
  if (files.length === 0)
    return (
      <Notice kind="empty" title="No changes to files are recorded">
        {caveat}
      </Notice>
    );
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + file[name], 0);
  return (
    <>
      <p class="legend">
        <span>
          {plural(files.length, "file")} <Counts added={sum("added")} removed={sum("removed")} />
        </span>
        <span>{caveat}</span>
      </p>
      <VirtualList class="changes" label="Net changes" rows={files} keyOf={({ path }) => path} rowHeight={500}>
        {(file) => <FileChanges {...file} />}
      </VirtualList>
    </>
  );
}

function FileChanges({ path, action, reason, hunks, added, removed, edits }: FileDiff) {
  const linked = edits.slice(0, MAX_LINKED_EDITS);
  return (
    <details class="card file" open>
      <summary>
        <strong>{oneLine(path)}</strong> <span class="badge">{ACTIONS[action]}</span>{" "}
        <Counts added={added} removed={removed} />
      </summary>
      <p class="edits dim">
        {linked.map(({ blockId, turn }, at) => (
          <a href={blockHref(blockId)} title={`In turn ${turn}`}>
            Edit {at + 1}
          </a>
        ))}
        {edits.length > linked.length && <span>and {edits.length - linked.length} more</span>}
        {reason && <span>Not exact: {reason}.</span>}
      </p>
      <Paragraphs paragraphs={hunks.flatMap(drawPatch)} lines={FIRST_DIFF_LINES} changedFile={path} />
    </details>
  );
}

function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <>
      <span class="success">+{formatCount(added)}</span> <span class="error">−{formatCount(removed)}</span>
    </>
  );
}
