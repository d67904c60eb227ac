import { useEffect, useMemo, useRef } from "preact/hooks";
import type { BlockSummary } from "../../../../history/store/summary.js";
import { formatCount } from "../../../../text/format.js";
import type { BlockMatches } from "../../../view-model/api.js";
import { bestMatch, countIn, drawnTextsOf, patternOf, patternOfHit } from "../../../view-model/find.js";
import { useKept } from "../../place/memory.js";
import { useLoaded } from "../../ui/hooks.js";
import type { Session } from "../use-session.js";
import type { Spot } from "./marks.js";
import { nameOf } from "./rows.js";

const REFRESH_MS = 3000;
const NONE: BlockMatches = { indices: [], counts: [] };

/** The match that was gone to. */
interface Found {
  blockId: string;
  /** Among the block's matches, which may be in two rows. */
  nth: number;
  spot: Spot;
}

export interface Search {
  text: string;
  setText(text: string): void;
  /** Of the typed text, or else of the hit that led here. */
  pattern: RegExp | undefined;
  found: Found | undefined;
  status: string;
  step(direction: 1 | -1): void;
  /** Goes to what a search of all sessions found in this block. */
  goToHit(block: BlockSummary): void;
}

interface SearchOptions {
  /** The pieces that such a hit highlights. */
  hit: string | undefined;
  /** The index of the block to start from. */
  from(): number;
  goTo(block: BlockSummary, match?: Spot & { pattern: RegExp }): void;
}

/** Finds a text in the whole session, on the screen or not, and goes from match to match. */
export function useSearch({ source, outline }: Session, { hit = "", from, goTo }: SearchOptions): Search {
  const [text, setText] = useKept("search", "");
  const [found, setFound] = useKept<Found | undefined>("found", undefined);
  const ofHit = useMemo(() => patternOfHit(hit), [hit]);
  const ofText = useMemo(() => (text ? patternOf(text) : undefined), [text]);
  const { value, error, isLoading } = useLoaded(text, async (signal) => (text ? source.search(text, signal) : NONE), {
    delayMs: 200,
    refreshMs: text && outline.state?.phase === "live" ? REFRESH_MS : undefined,
  });
  const { indices, counts } = isLoading ? NONE : (value ?? NONE);

  /** Where it is on its way to, so that quick steps all count, and only the last is drawn. */
  const aim = useRef<{ blockId: string; nth?: number } | undefined>(found);
  const latestGoTo = useRef(goTo);
  latestGoTo.current = goTo;
  const visit = async (block: BlockSummary | undefined, pattern: RegExp | undefined, wanted?: number) => {
    const mine = block && { blockId: block.id, nth: wanted };
    aim.current = mine;
    if (!block || !pattern) return setFound(undefined);
    const [body] = await source.blocks([block.index]).catch(() => []);
    if (aim.current !== mine) return;
    const [start = "", result = ""] = body ? drawnTextsOf(body) : [];
    const nth = wanted ?? bestMatch(start + result, pattern) ?? 0;
    const inStart = countIn(start, pattern);
    const isAfterSubagent = !!block.children && nth >= inStart && countIn(result, pattern) > 0;
    const key = nameOf({ block, part: isAfterSubagent ? "end" : "block" });
    const spot = { key, nth: isAfterSubagent ? nth - inStart : nth };
    setFound({ blockId: block.id, nth, spot });
    latestGoTo.current(block, { ...spot, pattern });
  };
  const visitAt = (at: number, nth: number) => visit(outline.summary(indices[at] ?? -1), ofText, nth);

  // A text that comes back with its view, after Back or a reload, leaves the place as it is.
  const awaited = useRef<string | undefined>(undefined);
  useEffect(() => {
    if (isLoading || awaited.current !== text) return;
    awaited.current = undefined;
    const start = from();
    visitAt(
      Math.max(
        0,
        indices.findIndex((index) => index >= start),
      ),
      0,
    );
  }, [isLoading, value, text]);

  const positionOf = (place: { blockId: string } | undefined) =>
    indices.indexOf(outline.withId(place?.blockId ?? "")?.index ?? -1);
  const sumBefore = (end: number) => counts.slice(0, end).reduce((sum, count) => sum + count, 0);
  const at = positionOf(found);
  const number = found && at >= 0 ? `${formatCount(sumBefore(at) + found.nth + 1)} of ` : "";
  const total = sumBefore(counts.length);
  const count = total === 0 ? "No match" : number ? number + formatCount(total) : `${formatCount(total)} found`;
  return {
    text,
    setText(typed) {
      awaited.current = typed;
      setText(typed);
    },
    pattern: ofText ?? ofHit,
    found,
    status: text && (isLoading ? "Searching…" : (error ?? count)),
    step(direction) {
      if (indices.length === 0) return;
      const now = positionOf(aim.current);
      const nth = (aim.current?.nth ?? 0) + direction;
      if (nth >= 0 && nth < (counts[now] ?? 0)) return void visitAt(now, nth);
      const next = (Math.max(now, -Number(direction > 0)) + direction + indices.length) % indices.length;
      visitAt(next, direction > 0 ? 0 : (counts[next] as number) - 1);
    },
    goToHit(block) {
      setText("");
      visit(block, ofHit);
    },
  };
}
