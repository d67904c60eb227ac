import { useEffect, useMemo, useState } from "preact/hooks";
import type { BlockSummary } from "../../../../history/store/summary.js";
import { type Item, startsTurn } from "../../../view-model/items.js";
import { DEFAULT_LEVELS, type Levels, PRESETS, presetOf } from "../../../view-model/levels.js";
import { useKept } from "../../place/memory.js";
import { useHasPlace } from "../../place/use-place.js";
import { blockHref, type Route } from "../../route.js";
import { useKeys } from "../../ui/hooks.js";
import { Notice } from "../../ui/notice.js";
import { useCopy } from "../../ui/use-copy.js";
import { VirtualList } from "../../ui/virtual-list.js";
import type { Session } from "../use-session.js";
import { type Spot, useMarks } from "./marks.js";
import { Row } from "./row.js";
import { keyOf, nameOf, Rows, revealing, toggling } from "./rows.js";
import { PlayerBar, Toolbar } from "./toolbar.js";
import { TurnList } from "./turn-list.js";
import { useFolds } from "./use-folds.js";
import { usePlayback } from "./use-playback.js";
import { usePosition } from "./use-position.js";
import { useSearch } from "./use-search.js";
import { useTarget } from "./use-target.js";

const LABEL = "Transcript";

interface TranscriptProps {
  session: Session;
  route: Route;
  isShown: boolean;
}

export function Transcript({ session, route, isShown }: TranscriptProps) {
  const { outline, bodies } = session;
  const [levels, setLevels] = useKept("levels", DEFAULT_LEVELS);
  const [overrides, changeFolds] = useFolds(outline);
  const [showsTurns, setShowsTurns] = useState(false);
  const [topTurn, setTopTurn] = useState(1);
  const { copy, copyStatus } = useCopy("Link", "The time beside a block is its link.");
  const copyLink = (href: string) => copy(new URL(href, location.href).href);
  const player = usePlayback(outline);
  const { playback } = player;
  const layout = useMemo(() => new Rows(levels), [levels]);
  const rows = useMemo(
    () => layout.of(outline, overrides, playback),
    [layout, outline, outline.version, overrides, playback],
  );
  const { scroller, cursor, setCursor, isFollowing, isUntouched, follow, jumpTo, here } = usePosition(rows, !!playback);
  const rowHere = () => rows[here().position];

  const reveal = (block: BlockSummary | undefined, opens = false, match?: Spot & { pattern: RegExp }) => {
    if (!block) return;
    if (playback && block.index >= playback.shown) player.stop();
    changeFolds((now) => revealing(block, opens, levels, now));
    setShowsTurns(false);
    const isTyping = !!document.activeElement?.closest(".find");
    jumpTo({ key: match?.key ?? nameOf({ block, part: "block" }), align: "start", match, takesFocus: !isTyping });
  };
  const { at, mark } = route.params;
  const search = useSearch(session, {
    hit: mark,
    from: () => rowHere()?.block.index ?? 0,
    goTo: (block, match) => reveal(block, true, match),
  });
  useMarks(search.pattern, search.found?.spot, () => scroller.current?.scrollElement);

  // After Back or a reload, the place that was left counts for more than the link that first led there.
  const hasPlace = useHasPlace(LABEL);
  const { target, whyNone } = useTarget(session, at);
  // While a log is read, a call comes before the result that has the hit.
  const isAwaited = !!mark && target?.status === "running" && outline.state?.phase === "loading";
  useEffect(() => {
    if (!target || hasPlace || isAwaited) return;
    if (mark) search.goToHit(target);
    else reveal(target, true);
  }, [outline, target?.id, route, isAwaited]);
  const isLive = outline.state?.liveState !== undefined;
  useEffect(() => {
    if (isLive && isUntouched && !at && !scroller.current?.scrollOffset) follow(true);
  }, [isLive]);

  const moveTo = (row: Item | undefined) => row && jumpTo({ key: nameOf(row), align: "auto", takesFocus: true });
  const step = (direction: 1 | -1) => moveTo(rows[here().position + (here().isCursor ? direction : 0)]);
  const seek = (direction: 1 | -1, isWanted: (block: BlockSummary) => boolean) => {
    const from = rowHere()?.block.index ?? 0;
    const isAhead = (block: BlockSummary) => (block.index - from) * direction > 0 && isWanted(block);
    return direction > 0 ? outline.blocks.find(isAhead) : outline.blocks.findLast(isAhead);
  };
  const revealFailure = (direction: 1 | -1) => {
    const failure = seek(direction, ({ failed }) => failed);
    reveal(failure, true);
  };
  const toggle = (row: Item | undefined) => {
    if (!row) return;
    follow(false);
    changeFolds((now) => toggling(row, rows, now));
  };
  const changeLevels = (next: Levels) => {
    const index = rowHere()?.block.index ?? 0;
    const nearest = new Rows(next).of(outline, new Map(), playback).findLast(({ block }) => block.index <= index);
    setLevels(next);
    changeFolds(() => new Map());
    if (nearest && !isFollowing) jumpTo({ key: nameOf(nearest), align: "start" });
  };
  const play = () => {
    player.toggle(isFollowing ? 1 : (rowHere()?.block.index ?? 0) + 1);
    follow(true, "playback");
  };
  const keys = {
    j: () => step(1),
    k: () => step(-1),
    g: () => moveTo(rows[0]),
    G: () => moveTo(rows.at(-1)),
    "]": () => reveal(seek(1, startsTurn)),
    "[": () => reveal(seek(-1, startsTurn)),
    e: () => revealFailure(1),
    E: () => revealFailure(-1),
    n: () => search.step(1),
    N: () => search.step(-1),
    Enter: () => toggle(rowHere()),
    f: () => follow(!isFollowing),
    p: play,
    v: () => changeLevels(PRESETS[(presetOf(levels) + 1) % PRESETS.length]?.levels ?? levels),
    y: () => copyLink(blockHref(rowHere()?.block.id ?? "")),
  };
  useKeys(isShown ? keys : {});

  return (
    <div class={`pane transcript ${showsTurns ? "with-turns" : ""}`} inert={!isShown}>
      <TurnList
        outline={outline}
        current={topTurn}
        onPick={(turn) => reveal(turn.blocks.find(startsTurn) ?? turn.blocks[0])}
      />
      <div class="reader" onScrollCapture={() => setTopTurn(rowHere()?.block.turn ?? 1)}>
        <Toolbar
          {...{ search, levels, isShown, showsTurns, isFollowing }}
          canFollow={outline.state?.phase === "live"}
          isPlaying={playback?.isPaused === false}
          onLevels={changeLevels}
          onTurns={() => setShowsTurns(!showsTurns)}
          onPlay={play}
          onCopyLink={keys.y}
          onFollow={keys.f}
        />
        {whyNone && (
          <p class="banner" role="alert">
            {whyNone}
          </p>
        )}
        {rows.length === 0 && (
          <Notice kind="empty" title="Nothing to show">
            The filters hide every block.
          </Notice>
        )}
        <VirtualList<Item>
          class="rows"
          label={LABEL}
          {...{ rows, keyOf, nameOf, scroller }}
          steered={isFollowing ? "always" : at ? "at first" : undefined}
          rowHeight={72}
          onScrollBack={() => follow(false)}
        >
          {(item) => (
            <Row
              item={item}
              body={item.part === "run" || item.part === "usage" ? undefined : bodies.of(item.block)}
              isCursor={nameOf(item) === cursor}
              finds={nameOf(item) === search.found?.spot.key ? search.pattern : undefined}
              isHit={!search.text}
              onToggle={() => toggle(item)}
              onFocus={() => setCursor(nameOf(item))}
            />
          )}
        </VirtualList>
        <p class="toast" role="status">
          {copyStatus}
        </p>
        <PlayerBar player={player} count={outline.count} />
      </div>
    </div>
  );
}
