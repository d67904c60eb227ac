import { useMemo } from "preact/hooks";
import type { Origins } from "../../../insights/blame/origins.js";
import type { FileDiff } from "../../../insights/index.js";
import { drawPatch } from "../../../render/diff.js";
import { formatCount, plural } from "../../../text/format.js";
import { oneLine } from "../../../text/sanitize.js";
import { Keeping, useKept } from "../place/memory.js";
import { blockHref, hrefTo, useRoute } from "../route.js";
import { Fold } from "../ui/fold.js";
import { useFirst } from "../ui/more.js";
import { Notice } from "../ui/notice.js";
import { Paragraphs } from "../ui/paragraphs.js";
import { VirtualList } from "../ui/virtual-list.js";
import { BlameView } from "./blame-view.js";
import { OriginBar } from "./origin-bar.js";
import { useReport } from "./use-report.js";
import type { Session } from "./use-session.js";

const FIRST_DIFF_LINES = 40;
const FIRST_EDITS = 12;
const ACTIONS = { create: "Created", update: "Changed", delete: "Deleted" };

interface Picked {
  path: string;
  row: number;
}

export function ChangesTab({ session }: { session: Session }) {
  const { file } = useRoute().params;
  const { blame } = session.source;
  return file && blame ? <BlameView source={blame} file={file} /> : <NetChanges session={session} />;
}

function NetChanges({ session }: { session: Session }) {
  const { report, notice } = useReport(session);
  const [foldedPaths, setFolded] = useKept<string[]>("folded", []);
  const [picked, setPicked] = useKept<Picked | undefined>("line", undefined);
  const folded = new Set(foldedPaths);
  if (!report) return notice;
  if (report.lacksCallDetails)
    return (
      <Notice kind="empty" title="No changes to show">
        This export has no details of its calls.
      </Notice>
    );
  const { files, origins, shellChanges } = report;
  const caveat =
    shellChanges > 0 &&
    `${plural(shellChanges, "shell command")} may have changed files in ways that the log does not show.`;
  if (files.length === 0)
    return (
      <Notice kind="empty" title="No changes to files are recorded">
        {caveat}
      </Notice>
    );
  const toggle = (path: string) =>
    setFolded(folded.has(path) ? foldedPaths.filter((other) => other !== path) : [...foldedPaths, path]);
  const isAllFolded = files.every(({ path }) => folded.has(path));
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + file[name], 0);
  return (
    <>
      <p class="legend">
        <span>
          {plural(files.length, "file")} <Counts added={sum("added")} removed={sum("removed")} /> on balance
        </span>
        <span class="spacer">
          {origins.lines.length > 0 && "Click or tap an added line for its prompt."} {caveat}
        </span>
        <button type="button" onClick={() => setFolded(isAllFolded ? [] : files.map(({ path }) => path))}>
          {isAllFolded ? "Open all" : "Fold all"}
        </button>
      </p>
      <VirtualList class="changes" label="Net changes" rows={files} keyOf={({ path }) => path} rowHeight={500}>
        {(file) => (
          <Keeping name={file.path}>
            <FileChanges
              {...{ file, origins }}
              canBlame={!!session.source.blame && file.action !== "delete"}
              picked={picked?.path === file.path ? picked.row : undefined}
              onPick={(row) => setPicked({ path: file.path, row })}
              isOpen={!folded.has(file.path)}
              onToggle={() => toggle(file.path)}
            />
          </Keeping>
        )}
      </VirtualList>
      {picked && <Origin {...{ files, origins, picked }} onClose={() => setPicked(undefined)} />}
    </>
  );
}

interface HunksProps {
  file: FileDiff;
  origins: Origins;
  canBlame: boolean;
  /** The row of its hunks whose origin is shown. */
  picked: number | undefined;
  onPick(row: number): void;
}

function FileChanges({ isOpen, onToggle, ...props }: HunksProps & { isOpen: boolean; onToggle(): void }) {
  const { file } = props;
  return (
    <div class="card file">
      <Fold {...{ isOpen, onToggle }}>
        <strong>{oneLine(file.path)}</strong>
        <span class="badge">{ACTIONS[file.action]}</span>
        <Counts added={file.added} removed={file.removed} />
      </Fold>
      {isOpen && <Hunks {...props} />}
    </div>
  );
}

function Hunks({ file: { path, reason, hunks, edits }, origins, canBlame, picked, onPick }: HunksProps) {
  const paragraphs = useMemo(() => hunks.flatMap(drawPatch), [hunks]);
  const starts = new Map(origins.lines.flatMap((run) => (run.path === path ? [[run.row, run.turn]] : [])));
  const promptLink = (at: number) => {
    const prompt = starts.has(at) && origins.prompts.find(({ turn }) => turn === starts.get(at));
    return (
      prompt && (
        <a
          class="prompt-link"
          href={blockHref(prompt.blockId)}
          onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && onPick(at)}
        >
          Turn {prompt.turn}: {prompt.text}
        </a>
      )
    );
  };
  const { shown, more } = useFirst("edits", edits, FIRST_EDITS, "edit");
  return (
    <>
      <p class="edits dim">
        {shown.map(({ blockId, turn }, at) => (
          <span>
            {turn !== edits[at - 1]?.turn && `Turn ${turn}: `}
            <a href={blockHref(blockId)}>Edit {at + 1}</a>
          </span>
        ))}
        {more}
        {reason && <span>Not exact: {reason}.</span>}
        {canBlame && (
          <a class="blame-link" href={hrefTo({ tab: "changes", file: path })}>
            Blame the whole file
          </a>
        )}
      </p>
      <Paragraphs
        {...{ paragraphs, picked }}
        lines={FIRST_DIFF_LINES}
        changedFile={path}
        aside={promptLink}
        onPick={(at) => paragraphs[at]?.spans[0]?.style === "added" && onPick(at)}
      />
    </>
  );
}

interface OriginProps {
  files: FileDiff[];
  origins: Origins;
  picked: Picked;
  onClose(): void;
}

/** What `blame` tells of a line: the prompt behind it, and that turn's edits of its file. */
function Origin({ files, origins, picked: { path, row }, onClose }: OriginProps) {
  const run = origins.lines.find((each) => each.path === path && each.row <= row && row < each.row + each.count);
  const prompt = origins.prompts.find(({ turn }) => turn === run?.turn);
  const edits = files.find((file) => file.path === path)?.edits ?? [];
  const links = [
    prompt && <a href={blockHref(prompt.blockId)}>Open the prompt</a>,
    edits.map(({ blockId, turn }, at) => turn === run?.turn && <a href={blockHref(blockId)}>Edit {at + 1}</a>),
  ];
  return (
    <OriginBar links={links} onClose={onClose}>
      {!run && "No edit in this log explains this line."}
      {run && <strong>Turn {run.turn} wrote this line. </strong>}
      {prompt?.text}
    </OriginBar>
  );
}

function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <>
      <span class="success">+{formatCount(added)}</span> <span class="error">−{formatCount(removed)}</span>
    </>
  );
}
