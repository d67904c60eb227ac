import { useMemo, useRef } from "preact/hooks";
import { formatDuration, plural } from "../../../text/format.js";
import { useKept } from "../place/memory.js";
import { blockHref, hrefTo, useRoute } from "../route.js";
import { elapsedText, formatClock, percent } from "../ui/format.js";
import { Notice } from "../ui/notice.js";
import { VirtualList } from "../ui/virtual-list.js";
import type { Bodies } from "./bodies.js";
import { CallName, toolNameOf } from "./call-name.js";
import { CallTables, outcomeOf } from "./call-tables.js";
import { type Bar, fittingScale, SCALES, type Strip, stripsOf, tookOf } from "./timeline.js";
import type { Session } from "./use-session.js";

const LANE_PIXELS = 24;
/** A bar that takes less of its strip has no room for a name. */
const NAMED_SHARE = 0.06;

const scaleText = (scale: number) => formatDuration(scale).replace(/ 0[ms]/g, "");
const tookText = (call: Bar["call"]) => (tookOf(call) === null ? "" : elapsedText(tookOf(call)));
const keyOf = ({ turn, part }: Strip) => `strip ${turn.number}:${part}`;

export function TimelineTab({ session }: { session: Session }) {
  const { outline, bodies } = session;
  const { view } = useRoute().params;
  const [chosen, setScale] = useKept<number | undefined>("scale", undefined);
  const scale = useMemo(() => chosen ?? fittingScale(outline.turns), [chosen, outline, outline.version]);
  const strips = useMemo(
    () => outline.turns.flatMap((turn) => stripsOf(turn, scale)),
    [outline, outline.version, scale],
  );
  const calls = outline.turns.reduce((sum, turn) => sum + turn.calls, 0);
  const untimed = calls - strips.reduce((sum, { bars }) => sum + bars.length, 0);
  if (strips.length === 0)
    return (
      <>
        <Notice kind="empty" title="No timeline">
          This log has no calls with times.
        </Notice>
        <CallTables session={session} />
      </>
    );
  const isTable = view === "table";
  return (
    <>
      <div class="legend">
        <nav class="switch" aria-label="Form of the timeline">
          <a href={hrefTo({ tab: "timeline" })} aria-current={!isTable && "page"}>
            Chart
          </a>
          <a href={hrefTo({ tab: "timeline", view: "table" })} aria-current={isTable && "page"}>
            Table
          </a>
        </nav>
        {!isTable && (
          <>
            <select aria-label="Scale" value={scale} onChange={(event) => setScale(Number(event.currentTarget.value))}>
              {SCALES.map((each) => (
                <option key={each} value={each}>
                  {scaleText(each)} across
                </option>
              ))}
            </select>
            <span>
              <i class="span" /> Call
            </span>
            <span>
              <i class="span nested" /> Subagent's call
            </span>
            <span>
              <i class="span failed" /> Failed
            </span>
            <span class="wide-only">Stacked calls overlapped. A pointed one goes on past the edge.</span>
            {untimed > 0 && <span>Only the table has the {plural(untimed, "call")} without a time.</span>}
          </>
        )}
      </div>
      {isTable ? (
        <CallTables session={session} />
      ) : (
        <VirtualList class="timeline" label="Timeline" rows={strips} keyOf={keyOf} rowHeight={150}>
          {(strip) => <StripView {...{ strip, scale, bodies }} />}
        </VirtualList>
      )}
    </>
  );
}

/** The pointer, a finger or the focus picks the call that is named under it. At first that is the slowest. */
function StripView({ strip, scale, bodies }: { strip: Strip; scale: number; bodies: Bodies }) {
  const { turn, part, start, lanes, bars } = strip;
  const [pickedId, pick] = useKept<string | undefined>(keyOf(strip), undefined);
  const isByFinger = useRef(false);
  const slowest = bars.reduce((most, bar) => (bar.end - bar.start > most.end - most.start ? bar : most)).call;
  const picked = bars.find(({ call }) => call.id === pickedId)?.call ?? slowest;
  const failures = bars.filter(({ call }) => call.status === "error").length;
  // Most bars are far thinner than a finger.
  const onPointerDown = ({ pointerType, clientX, clientY, currentTarget }: PointerEvent) => {
    isByFinger.current = pointerType !== "mouse";
    if (!isByFinger.current) return;
    const distances = [...(currentTarget as Element).children].map((bar) => {
      const { left, right, top, bottom } = bar.getBoundingClientRect();
      return Math.hypot(Math.max(0, left - clientX, clientX - right), Math.max(0, top - clientY, clientY - bottom));
    });
    pick(bars[distances.indexOf(Math.min(...distances))]?.call.id);
  };
  const barOf = ({ call, lane, ...bar }: Bar) => {
    const share = (Math.min(bar.end, start + scale) - bar.start) / scale;
    const took = tookText(call);
    const classes = ["span", call.failed ? "failed" : call.parent && "nested", bar.end > start + scale && "beyond"];
    return (
      <a
        key={call.index}
        class={[...classes, call.id === pickedId && "picked"].filter(Boolean).join(" ")}
        href={blockHref(call.id)}
        aria-label={[toolNameOf(call), took, outcomeOf(call)].filter(Boolean).join(", ")}
        style={{ left: percent((bar.start - start) / scale), width: percent(share), top: `${lane * LANE_PIXELS}px` }}
        onPointerEnter={({ pointerType }) => pointerType === "mouse" && pick(call.id)}
        onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && pick(call.id)}
        onClick={(event) => isByFinger.current && event.detail > 0 && event.preventDefault()}
      >
        {share > NAMED_SHARE && `${toolNameOf(call)} ${took}`}
      </a>
    );
  };
  return (
    <div class="strip card">
      <header>
        <h2>
          {turn.number}. {part > 0 && "(continued) "}
          {turn.title || "Turn"}
        </h2>
        <span class="dim">
          {plural(bars.length, "call")}
          {lanes > 1 && `, up to ${lanes} at once`}
        </span>
        {failures > 0 && <span class="error">{failures} failed</span>}
      </header>
      <div class="lanes" style={{ height: `${lanes * LANE_PIXELS}px` }} onPointerDown={onPointerDown}>
        {bars.map(barOf)}
      </div>
      <footer>
        <span>{formatClock(start)}</span>
        <span>{formatClock(start + scale)}</span>
      </footer>
      <p class="reading">
        <span class={picked.failed ? "error" : "dim"}>
          {picked === slowest && bars.length > 1 && tookText(picked) && "Slowest: "}
          {[tookText(picked), outcomeOf(picked)].filter(Boolean).join(", ")}
        </span>
        <a href={blockHref(picked.id)}>
          <CallName key={picked.index} call={picked} bodies={bodies} />
        </a>
      </p>
    </div>
  );
}
