import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { costText, describeCost } from "../../../pricing/bill.js";
import { baseName } from "../../../render/presenters/parts.js";
import { formatCount, formatDuration, plural } from "../../../text/format.js";
import { Keeping, useKept } from "../place/memory.js";
import { usePlace } from "../place/use-place.js";
import { hrefTo, useRoute } from "../route.js";
import { formatMoment } from "../ui/format.js";
import { useKeys, useTitle } from "../ui/hooks.js";
import { Notice, Warnings } from "../ui/notice.js";
import { StateBadge } from "../ui/state-badge.js";
import { ChangesTab } from "./changes-tab.js";
import { FindingsTab } from "./findings-tab.js";
import type { SessionSource } from "./source.js";
import { TimelineTab } from "./timeline-tab.js";
import { Transcript } from "./transcript/transcript.js";
import { UsageTab } from "./usage-tab.js";
import { type Session, useSession } from "./use-session.js";

const TABS = [
  { name: "", label: "Transcript" },
  { name: "timeline", label: "Timeline", Tab: TimelineTab },
  { name: "usage", label: "Usage", Tab: UsageTab },
  { name: "findings", label: "Findings", Tab: FindingsTab },
  { name: "changes", label: "Changes", Tab: ChangesTab },
];

export function SessionPage({ source }: { source: SessionSource }) {
  const session = useSession(source);
  const { outline, connection } = session;
  const { state } = outline;
  const route = useRoute();
  const current = TABS.find(({ name }) => name === route.params.tab) ?? TABS[0];
  const title = state?.title || "Session";
  const totals = useMemo(() => outline.totals(), [outline, outline.version]);
  const [showsDetails, setShowsDetails] = useKept("details", false);
  const paneName = `${current?.name} ${route.params.view ?? route.params.file ?? ""}`;
  useTitle(title);
  useKeys(Object.fromEntries(TABS.map(({ name }, at) => [at + 1, () => location.assign(hrefTo({ tab: name }))])));

  const error = state?.error ?? (typeof connection === "object" ? connection.error : undefined);
  if (!state || (outline.count === 0 && outline.drafts.length === 0)) {
    if (error)
      return (
        <Notice kind="error" title="Cannot open this session">
          {error}
        </Notice>
      );
    if (connection === "reconnecting")
      return (
        <Notice kind="error" title="The server does not answer">
          Trying again…
        </Notice>
      );
    if (!state || state.phase === "loading") return <Notice kind="loading" title="Reading the session…" />;
    return (
      <Notice kind="empty" title="This session has no messages">
        {state.phase === "live" && "They will show here as they come."}
      </Notice>
    );
  }

  const { bill, copied, calls, failures, start, end } = totals;
  const details = {
    Folder: state.info.cwd,
    Branch: state.info.branch,
    Id: state.info.id,
    Started: formatMoment(start),
    "Last active": formatMoment(end),
    Cost: bill.responses > 0 && describeCost(bill),
  };
  return (
    <div class="session">
      <header class="session-head">
        <div class="heading-line">
          <h1 class={showsDetails ? "whole" : undefined}>{title}</h1>
          <span role="status">
            <Badge session={session} />
          </span>
        </div>
        <p class="facts">
          {state.info.cwd && <span>{baseName(state.info.cwd)}</span>}
          <span>{state.info.agent}</span>
          <span class="wide-only">{formatMoment(start)}</span>
          {start && end && end - start >= 1000 && <span>{formatDuration(end - start)}</span>}
          <span>{plural(calls, "call")}</span>
          {failures > 0 && <span class="error">{formatCount(failures)} failed</span>}
          {bill.responses > 0 && <span>{costText(bill)}</span>}
          {copied.responses > 0 && <span>with {costText(copied)} copied from another session</span>}
          <button
            type="button"
            class="more"
            aria-expanded={showsDetails}
            onClick={() => setShowsDetails(!showsDetails)}
          >
            Details
          </button>
        </p>
        {showsDetails && (
          <dl class="session-details">
            {Object.entries(details).flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{value}</dd>] : []))}
          </dl>
        )}
        <nav class="tabs" aria-label="Views of the session">
          {TABS.map((tab) => (
            <a key={tab.name} href={hrefTo({ tab: tab.name })} aria-current={tab === current ? "page" : undefined}>
              {tab.label}
            </a>
          ))}
        </nav>
      </header>
      {error && (
        <p class="banner error" role="alert">
          {error}
        </p>
      )}
      <Warnings warnings={state.warnings} />
      <div class="panes">
        {/* It stays mounted, to keep its place and its folds. */}
        <Transcript session={session} route={route} isShown={!current?.Tab} />
        {current?.Tab && (
          <Keeping key={paneName} name={paneName}>
            <Pane>
              <current.Tab session={session} />
            </Pane>
          </Keeping>
        )}
      </div>
    </div>
  );
}

function Pane({ children }: { children: ComponentChildren }) {
  const pane = useRef<HTMLDivElement>(null);
  usePlace("pane", () => pane.current, { starts: "as left" });
  return (
    <div ref={pane} class="pane" tabIndex={-1}>
      {children}
    </div>
  );
}

function Badge({ session: { connection, outline } }: { session: Session }) {
  if (connection !== "open")
    return <span class="badge warning">{connection === "reconnecting" ? "Reconnecting…" : "Disconnected"}</span>;
  const { phase, progress, liveState } = outline.state ?? {};
  if (phase === "loading")
    return <span class="badge">Reading…{progress !== undefined && ` ${Math.floor(100 * progress)}%`}</span>;
  return liveState ? <StateBadge live={liveState} /> : null;
}
