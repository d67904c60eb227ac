import { baseName } from "../../../render/presenters/parts.js";
import { displayNameOf } from "../../../render/presenters/table.js";
import { formatWhen } from "../../../text/dates.js";
import { plural } from "../../../text/format.js";
import type { ListedSession, SearchHit } from "../../data/api.js";
import { sessionHref } from "../route.js";
import { formatCost, formatMoment } from "../ui/format.js";

interface SessionRowProps {
  session: ListedSession;
  hits?: SearchHit[];
  count?: number;
}

export function SessionRow({ session, hits = [], count }: SessionRowProps) {
  const { id, shortId, title, project, agent, end, live, calls, errors, bill } = session;
  return (
    <li>
      <a class="session-row" href={sessionHref(id)}>
        <span class="heading-line">
          {live && <span class="badge live">Live</span>}
          <strong>{title || "Untitled session"}</strong>
        </span>
        <span class="origin dim" title={project}>
          {[count && plural(count, "hit"), baseName(project), agent, shortId].filter(Boolean).join(" · ")}
        </span>
        <span class="numbers">
          <span class="error">{errors > 0 && `${errors} failed`}</span>
          <span class="dim">{plural(calls, "call")}</span>
          <span>{bill.responses > 0 && formatCost(bill)}</span>
          <span class="dim" title={formatMoment(end)}>
            {formatWhen(end, Date.now())}
          </span>
        </span>
      </a>
      {hits.map((hit) => (
        <Hit key={hit.blockId} hit={hit} />
      ))}
    </li>
  );
}

function Hit({ hit: { sessionId, blockId, kind, tool, failed, snippet } }: { hit: SearchHit }) {
  const { text, highlights } = snippet;
  const speaker = tool ? displayNameOf(tool) : kind === "text" ? "reply" : kind.replace("_", " ");
  return (
    <a class="hit" href={sessionHref(sessionId, blockId)}>
      <span class={failed ? "error" : "dim"}>{speaker}</span>
      <span>
        {highlights.map(([start, end], at) => [
          text.slice(highlights[at - 1]?.[1] ?? 0, start),
          <mark>{text.slice(start, end)}</mark>,
        ])}
        {text.slice(highlights.at(-1)?.[1] ?? 0)}
      </span>
    </a>
  );
}
