import {
  checkText,
  contextText,
  countsText,
  limitText,
  spentText,
  stateSentence,
} from "../../../history/watch/wording.js";
import { baseName } from "../../../render/presenters/parts.js";
import type { BoardState } from "../../view-model/api.js";
import { sessionHref } from "../route.js";
import { type Loaded, useKeys } from "../ui/hooks.js";
import { Notice, Warnings } from "../ui/notice.js";
import { StateBadge } from "../ui/state-badge.js";
import { PageFrame } from "./page-frame.js";
import { moveFocus } from "./session-row.js";

export function BoardPage({ board: { value, error } }: { board: Loaded<BoardState> }) {
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1) });
  return (
    <PageFrame title="Now" summary={value && countsText(value.items)}>
      {error && (
        <Notice kind="error" title="Cannot tell what is going on">
          {error}
        </Notice>
      )}
      {!value && !error && <Notice kind="loading" title="Looking for active sessions…" />}
      {value?.items.length === 0 && (
        <Notice kind="empty" title="No session is active">
          One will show here when it starts. <a href="#/">See the earlier sessions</a>.
        </Notice>
      )}
      {!!value?.items.length && (
        <ul class="sessions card">
          {value.items.map((row) => (
            <BoardRow key={row.id} row={row} />
          ))}
        </ul>
      )}
      <Warnings warnings={value?.warnings ?? []} />
    </PageFrame>
  );
}

function BoardRow({ row }: { row: BoardState["items"][number] }) {
  const { logId, title, project, branch, agent, reason, lastCheck, warnings } = row;
  const figures = [contextText(row), limitText(row), spentText(row)].filter(Boolean);
  return (
    <li data-key={row.id}>
      <a class={`board-row ${row.state}`} href={logId ? sessionHref(logId) : undefined}>
        <span class="heading-line">
          <StateBadge live={row} text={stateSentence(row, Date.now())} />
          <strong>{title || "Nothing logged yet"}</strong>
        </span>
        {reason && (
          <span class={row.state === "waiting" || row.state === "failed" ? "reason" : "reason dim"}>{reason}</span>
        )}
        <span class="board-facts dim">
          <span>{[baseName(project ?? undefined), branch, agent].filter(Boolean).join(" · ")}</span>
          <span>
            <span class={lastCheck?.outcome === "failed" ? "error" : undefined}>{checkText(row)}</span>
            {lastCheck && figures.length > 0 && " · "}
            {figures.join(" · ")}
          </span>
        </span>
        {warnings.map((warning) => (
          <span key={warning} class="caution">
            ! {warning}
          </span>
        ))}
      </a>
    </li>
  );
}
