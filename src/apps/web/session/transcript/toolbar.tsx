import { useEffect, useRef } from "preact/hooks";
import { formatCount } from "../../../../text/format.js";
import { CATEGORY_ORDER, type Levels, levelsFor, PRESETS, presetOf } from "../../../view-model/levels.js";
import { SPEEDS } from "../../../view-model/moments.js";
import { capitalised, formatClock } from "../../ui/format.js";
import { SearchInput } from "../../ui/search-input.js";
import type { Player } from "./use-playback.js";
import type { Search } from "./use-search.js";

interface ToolbarProps {
  search: Search;
  levels: Levels;
  isShown: boolean;
  showsTurns: boolean;
  isPlaying: boolean;
  canFollow: boolean;
  isFollowing: boolean;
  onLevels(levels: Levels): void;
  onTurns(): void;
  onPlay(): void;
  onCopyLink(): void;
  onFollow(): void;
}

export function Toolbar({ search, levels, onLevels, ...props }: ToolbarProps) {
  const preset = presetOf(levels);
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const stopped = new AbortController();
    const closeMenu = ({ target }: Event) =>
      menu.current?.contains(target as Node) || menu.current?.removeAttribute("open");
    for (const type of ["pointerdown", "focusin"]) addEventListener(type, closeMenu, { signal: stopped.signal });
    return () => stopped.abort();
  }, []);
  return (
    <div class="toolbar">
      <SearchBox search={search} isShown={props.isShown} />
      <button type="button" class="narrow-only" aria-expanded={props.showsTurns} onClick={props.onTurns}>
        Turns
      </button>
      <select
        aria-label="View"
        value={preset}
        onChange={(event) => onLevels(PRESETS[Number(event.currentTarget.value)]?.levels ?? levels)}
      >
        {PRESETS.map(({ name }, at) => (
          <option key={name} value={at}>
            {capitalised(name)}
          </option>
        ))}
        {preset < 0 && <option value={preset}>Custom</option>}
      </select>
      <details
        ref={menu}
        class="menu"
        onKeyDown={({ key, currentTarget }) => key === "Escape" && currentTarget.removeAttribute("open")}
      >
        <summary>Filters</summary>
        <div class="card">
          {CATEGORY_ORDER.map((category) => (
            <label key={category}>
              {capitalised(category)}
              <select
                value={levels[category]}
                onChange={(event) => onLevels({ ...levels, [category]: event.currentTarget.value })}
              >
                {levelsFor(category).map((level) => (
                  <option key={level}>{level}</option>
                ))}
              </select>
            </label>
          ))}
        </div>
      </details>
      <button type="button" onClick={props.onPlay}>
        {props.isPlaying ? "Pause" : "Play"}
      </button>
      <button type="button" class="narrow-only" aria-label="Copy a link to the block" onClick={props.onCopyLink}>
        Link
      </button>
      {props.canFollow && (
        <button type="button" aria-pressed={props.isFollowing} onClick={props.onFollow}>
          Follow
        </button>
      )}
    </div>
  );
}

function SearchBox({ search, isShown }: { search: Search; isShown: boolean }) {
  return (
    <div class="find">
      <SearchInput
        label="Search this session"
        text={search.text}
        isShown={isShown}
        onText={search.setText}
        onEnter={({ shiftKey }) => search.step(shiftKey ? -1 : 1)}
      />
      <span class="dim" role="status">
        {search.status}
      </span>
      {search.text && (
        <button type="button" aria-label="Previous match" onClick={() => search.step(-1)}>
          ↑
        </button>
      )}
      {search.text && (
        <button type="button" aria-label="Next match" onClick={() => search.step(1)}>
          ↓
        </button>
      )}
    </div>
  );
}

export function PlayerBar({ player: { playback, change, stop }, count }: { player: Player; count: number }) {
  if (!playback) return null;
  const { shown, speed, clock } = playback;
  return (
    <div class="toolbar player">
      <input
        type="range"
        aria-label="Position"
        min={1}
        max={count}
        value={shown}
        onInput={(event) => change({ shown: event.currentTarget.valueAsNumber, pending: [], clock: undefined })}
      />
      <span class="dim">
        {formatCount(shown)} of {formatCount(count)} <span class="wide-only">{formatClock(clock)}</span>
      </span>
      <select
        aria-label="Speed"
        value={speed}
        onChange={(event) => change({ speed: Number(event.currentTarget.value) })}
      >
        {SPEEDS.map((each) => (
          <option key={each} value={each}>
            {each}×
          </option>
        ))}
      </select>
      <button type="button" onClick={stop}>
        Stop
      </button>
    </div>
  );
}
