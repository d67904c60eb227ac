import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import { usePlace } from "../place/use-place.js";
import { useRedraw } from "./hooks.js";

export type Scroller = Virtualizer<HTMLElement, HTMLElement>;

interface VirtualListProps<Row> {
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  /** Names a row from one visit to the next, where its key does not. */
  nameOf?(row: Row): string;
  /** Its owner scrolls it: at all times, or only on a new step of the history. */
  steered?: "always" | "at first";
  /** A guess at a row's height, in pixels. */
  rowHeight: number;
  label: string;
  class: string;
  scroller?: { current: Scroller | null };
  /** The user, and not the page, moved towards the start. */
  onScrollBack?(): void;
  children(row: Row): ComponentChildren;
}

const BACK_KEYS = new Set(["ArrowUp", "PageUp", "Home"]);

/** A list of any length that draws only the rows in and near view. */
export function VirtualList<Row>({ rows, keyOf, rowHeight, scroller, onScrollBack, ...props }: VirtualListProps<Row>) {
  const { steered, nameOf = (row: Row) => `${keyOf(row)}` } = props;
  const element = useRef<HTMLElement>(null);
  const options = {
    count: rows.length,
    getItemKey: useCallback((position: number) => (position in rows ? keyOf(rows[position] as Row) : -1), [rows]),
    getScrollElement: () => element.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    paddingEnd: 24,
    onChange: useRedraw(),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const held = useRef<Scroller | null>(null);
  held.current ??= new Virtualizer<HTMLElement, HTMLElement>(options);
  const list = held.current;
  list.setOptions(options);
  if (scroller) scroller.current = list;
  useLayoutEffect(() => list._didMount(), []);
  useLayoutEffect(() => list._willUpdate());
  usePlace(props.label, () => element.current, {
    starts: steered ? "elsewhere" : "as left",
    isSteered: steered === "always",
    startOf: (name) => list.measurementsCache[rows.findIndex((row) => nameOf(row) === name)]?.start,
  });

  const shown = list.getVirtualItems();
  return (
    <section
      ref={element}
      class={`virtual ${props.class}`}
      aria-label={props.label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      onWheel={({ deltaY }) => deltaY < 0 && onScrollBack?.()}
      onTouchMove={onScrollBack}
      onPointerDown={({ target }) => target === element.current && onScrollBack?.()}
      onKeyDown={({ key, shiftKey }) =>
        (BACK_KEYS.has(key) || (shiftKey && (key === " " || key === "Tab"))) && onScrollBack?.()
      }
    >
      <div style={{ height: `${list.getTotalSize()}px` }}>
        <div style={{ transform: `translateY(${shown[0]?.start ?? 0}px)` }}>
          {shown.map(({ key, index }) => (
            <div key={key} data-index={index} data-key={nameOf(rows[index] as Row)} ref={list.measureElement}>
              {props.children(rows[index] as Row)}
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}
