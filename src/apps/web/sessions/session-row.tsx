import type { ComponentChildren } from "preact";
import { costText } from "../../../pricing/bill.js";
import { baseName } from "../../../render/presenters/parts.js";
import { formatWhen } from "../../../text/dates.js";
import { plural } from "../../../text/format.js";
import type { ListedSession } from "../../view-model/api.js";
import { sessionHref } from "../route.js";
import { costOf, formatMoment } from "../ui/format.js";
import { StateBadge } from "../ui/state-badge.js";

interface SessionRowProps {
  session: ListedSession;
  hitCount?: number;
  /** Its hits. */
  children?: ComponentChildren;
}

export function SessionRow({ session, hitCount, children }: SessionRowProps) {
  const { logId, shortId, title, agent, branch, outcome, live, calls, errors, responses } = session;
  const project = session.project ?? undefined;
  const withCopied = session.withCopied && `${costText(costOf(session.withCopied))} with copied history`;
  const end = Date.parse(session.end);
  return (
    <li data-key={logId}>
      <a class="session-row" href={sessionHref(logId)}>
        <span class="heading-line">
          {live && <StateBadge live={session} />}
          <strong>{title || "Untitled session"}</strong>
          {outcome && !live && (
            <span class={/^(failing|error)$/.test(outcome) ? "badge error" : "badge"}>{outcome}</span>
          )}
        </span>
        <span class="origin dim" title={project}>
          {[hitCount && plural(hitCount, "hit"), baseName(project), branch, agent, shortId, withCopied]
            .filter(Boolean)
            .join(" · ")}
        </span>
        <span class="numbers">
          <span class="error">{errors > 0 && `${errors} failed`}</span>
          <span class="dim">{plural(calls, "call")}</span>
          <span>{(responses > 0 || session.unpricedModels.length > 0) && costText(costOf(session))}</span>
          <span class="dim" title={formatMoment(end)}>
            {formatWhen(end, Date.now())}
          </span>
        </span>
      </a>
      {children}
    </li>
  );
}

export function moveFocus(step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>(".sessions a[href]")];
  links[Math.max(0, links.indexOf(document.activeElement as HTMLElement) + step)]?.focus();
}
