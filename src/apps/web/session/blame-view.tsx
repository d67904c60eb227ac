import { useMemo } from "preact/hooks";
import { paragraph, span } from "../../../render/paragraph.js";
import { formatDay } from "../../../text/dates.js";
import { formatCount, plural } from "../../../text/format.js";
import { oneLine } from "../../../text/sanitize.js";
import { truncate } from "../../../text/truncate.js";
import type { BlamedEdit, FileBlame } from "../../view-model/api.js";
import { useKept } from "../place/memory.js";
import { hrefTo, sessionHref } from "../route.js";
import { useLoaded } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import { Paragraphs } from "../ui/paragraphs.js";
import { VirtualList } from "../ui/virtual-list.js";
import { OriginBar } from "./origin-bar.js";
import type { BlameSource } from "./source.js";

/** A longer run of one edit's lines is drawn in parts. */
const LINES_PER_ROW = 50;
/** On a phone, a longer one pushes the prompt out of view. */
const MAX_TITLE_LENGTH = 32;

/** Shown while they are asked for again, so that going back is instant. */
const blames = new Map<string, FileBlame>();

/** Neighbouring lines of one edit, or of none. */
interface Row {
  lines: FileBlame["lines"];
  /** The number of its first line. */
  start: number;
  edit: BlamedEdit | undefined;
  /** It goes on from the row before. */
  isContinued: boolean;
}

/** A file as it is on disk now, with the edit behind each line, from whichever session. */
export function BlameView({ source, file }: { source: BlameSource; file: string }) {
  const { value: blame, error } = useLoaded(`${source.id} ${file}`, (signal) => source.of(file, signal), {
    cache: blames,
  });
  const [picked, setPicked] = useKept<number | undefined>("line", undefined);
  const rows = useMemo(() => (blame ? rowsOf(blame) : []), [blame]);
  return (
    <>
      <p class="legend">
        <a href={hrefTo({ tab: "changes" })}>All changes</a>
        <strong class="file-name">{oneLine(file)}</strong>
        {blame && !error && <span>{summaryOf(blame)}</span>}
      </p>
      {error && (
        <Notice kind="error" title="Cannot trace this file">
          {error}
        </Notice>
      )}
      {!blame && !error && <Notice kind="loading" title="Tracing its lines…" />}
      {blame && !error && (
        <VirtualList class="blame" label="Lines of the file" rows={rows} keyOf={({ start }) => start} rowHeight={120}>
          {(row) => <RowView {...{ row, blame, picked }} onPick={setPicked} />}
        </VirtualList>
      )}
      {blame && !error && picked !== undefined && (
        <Origin key={picked} {...{ source, blame }} line={picked} onClose={() => setPicked(undefined)} />
      )}
    </>
  );
}

function rowsOf({ lines, edits }: FileBlame): Row[] {
  const rows: Row[] = [];
  for (const line of lines) {
    const edit = edits[line.edit ?? -1];
    const last = rows.at(-1);
    const isContinued = !!last && last.edit === edit;
    if (isContinued && last.lines.length < LINES_PER_ROW) last.lines.push(line);
    else rows.push({ lines: [line], start: line.line, edit, isContinued });
  }
  return rows;
}

function summaryOf({ lines }: FileBlame): string {
  const explained = formatCount(lines.filter(({ edit }) => edit !== null).length);
  return `The logs explain ${explained} of the ${plural(lines.length, "line")} that it has now. Click or tap one for its prompt.`;
}

interface RowViewProps {
  row: Row;
  blame: FileBlame;
  picked: number | undefined;
  onPick(line: number): void;
}

function RowView({ row: { lines, start, edit, isContinued }, blame, picked, onPick }: RowViewProps) {
  const digits = `${blame.lines.length}`.length;
  const paragraphs = lines.map(({ line, text }) => ({
    ...paragraph(text),
    marker: span(`${`${line}`.padStart(digits)}  `, "dim"),
    syntax: `.${blame.path}`,
  }));
  return (
    <div class={`blame-row ${edit ? "explained" : ""} ${isContinued ? "continued" : ""}`}>
      <p class="author dim">
        {!isContinued && !edit && "No logged edit"}
        {!isContinued && edit && (
          <a
            class="author-link"
            href={sessionHref(edit.logId, edit.blockId)}
            onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && onPick(start)}
          >
            Turn {edit.turn} · {edit.title || "Untitled session"}
          </a>
        )}
      </p>
      <Paragraphs
        paragraphs={paragraphs}
        name={`${start}`}
        picked={picked === undefined ? undefined : picked - start}
        onPick={(at) => onPick(start + at)}
      />
    </div>
  );
}

interface OriginProps {
  source: BlameSource;
  blame: FileBlame;
  line: number;
  onClose(): void;
}

/** What `blame FILE:LINE` tells. */
function Origin({ source, blame, line, onClose }: OriginProps) {
  const blamed = blame.lines[line - 1];
  const edit = blame.edits[blamed?.edit ?? -1];
  const { value: story, error } = useLoaded(
    edit?.blockId ?? "",
    async (signal) => edit && source.storyOf(edit, signal),
  );
  const commit = blamed?.commit ? `commit ${blamed.commit.slice(0, 8)}` : "not committed";
  if (!edit)
    return (
      <OriginBar links={null} onClose={onClose}>
        No logged edit explains line {line} ({commit}). A person may have written it, or its log may be gone.
      </OriginBar>
    );
  const { earlierPrompt, proposal, prompt, brief } = story ?? {};
  const isAcceptedLater = proposal?.turn === prompt?.turn;
  const said = {
    Asked: earlierPrompt?.text,
    Proposed: !isAcceptedLater && proposal?.text,
    Prompt: prompt?.text,
    Accepted: isAcceptedLater && proposal?.text,
    Subagent: brief,
  };
  const links = [
    prompt && <a href={sessionHref(edit.logId, prompt.blockId)}>Open the prompt</a>,
    <a href={sessionHref(edit.logId, edit.blockId)}>Open the edit</a>,
  ];
  return (
    <OriginBar links={links} onClose={onClose}>
      <strong>
        Turn {edit.turn} of “{truncate(edit.title || "Untitled session", MAX_TITLE_LENGTH)}” wrote line {line}.
      </strong>{" "}
      {blamed?.source === "inferred" && <span class="badge">inferred</span>}
      <p class="note">{[edit.agent, edit.model, formatDay(new Date(edit.time)), commit].filter(Boolean).join(" · ")}</p>
      {error && <p class="error">{error}</p>}
      <dl class="session-details">
        {Object.entries(said).flatMap(([name, text]) =>
          text ? [<dt>{name}</dt>, <dd class={name === "Prompt" ? "" : "background"}>{text}</dd>] : [],
        )}
      </dl>
    </OriginBar>
  );
}
