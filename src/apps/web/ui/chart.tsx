import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { useKept } from "../place/memory.js";
import { Fold } from "./fold.js";
import { percent } from "./format.js";
import { type Column, Table } from "./table.js";

export interface Point {
  label: string;
  value: number;
  /** The value in words, with a mark if it is incomplete. */
  text: string;
  /** Its place along the axis, from 0. Places may be left empty. */
  slot: number;
  href: string;
}

interface ChartProps {
  title: string;
  /** Of its table: what a point is, and what it measures. */
  headings: [string, string];
  points: Point[];
  shape: "bars" | "area";
  format(value: number): string;
  /** A note under it. */
  children?: ComponentChildren;
}

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

/** The pointer, a finger or the arrow keys pick a point. A click, Enter or the link above it follows its link. */
export function Chart({ title, headings, points, shape, format, children }: ChartProps) {
  const [picked, setPicked] = useKept<number | undefined>(`${title} point`, undefined);
  const [showsTable, setShowsTable] = useKept(`${title} table`, false);
  const isByFinger = useRef(false);
  const slots = (points.at(-1)?.slot ?? 0) + 1;
  const { top, outline } = useMemo(() => outlineOf(points, slots, shape), [points]);
  const clamp = (position: number) => Math.max(0, Math.min(points.length - 1, position));
  const position = clamp(picked ?? points.length - 1);
  const point = points[position];
  if (!point) return null;

  const reading = `${point.text} · ${point.label}`;
  const nearest = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const distance = (at: number) => Math.abs((points[at] as Point).slot + 0.5 - ((clientX - left) / width) * slots);
    return points.reduce((best, _, at) => (distance(at) < distance(best) ? at : best), 0);
  };
  const onPointer = (event: PointerEvent) => {
    isByFinger.current = event.pointerType !== "mouse";
    setPicked(nearest(event));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (step) event.preventDefault();
    if (step) setPicked(clamp(position + step));
    if (event.key === "Enter") location.assign(point.href);
  };
  const columns: Column<Point>[] = [
    {
      heading: headings[0],
      text: ({ label, href }) => <a href={href}>{label}</a>,
      value: ({ slot }) => slot,
      isOrdinal: true,
    },
    { heading: headings[1], text: ({ text }) => text, value: ({ value }) => value, bar: "plain" },
  ];

  return (
    <section class="card">
      <div class="chart">
        <header>
          <h2>{title}</h2>
          <a href={point.href}>{reading}</a>
        </header>
        <div class="scale" aria-hidden="true">
          {[1, 0.5, 0].map((share) => (
            <span key={share}>{format(top * share)}</span>
          ))}
        </div>
        <div
          class={`plot ${shape}`}
          role="slider"
          tabIndex={0}
          aria-label={title}
          aria-valuemin={1}
          aria-valuemax={points.length}
          aria-valuenow={position + 1}
          aria-valuetext={reading}
          onPointerDown={onPointer}
          onPointerMove={onPointer}
          onClick={(event) => isByFinger.current || location.assign((points[nearest(event)] as Point).href)}
          onKeyDown={onKeyDown}
        >
          <svg viewBox={`0 0 ${slots} 100`} preserveAspectRatio="none" aria-hidden="true">
            <path class="fill" d={shape === "bars" ? outline : `M0 100${outline}V100z`} />
            {shape === "area" && <path class="edge" d={`M0 100${outline}`} />}
          </svg>
          {picked !== undefined && <i style={{ left: percent((point.slot + 0.5) / slots) }} />}
        </div>
        <footer aria-hidden="true">
          <span>{points[0]?.label}</span>
          <span>{points.length > 1 && points.at(-1)?.label}</span>
        </footer>
      </div>
      {children && <p class="note">{children}</p>}
      <Fold isOpen={showsTable} onToggle={() => setShowsTable(!showsTable)}>
        {title} as a table
      </Fold>
      {showsTable && <Table {...{ title, columns }} rows={points} keyOf={({ slot }) => slot} sortedBy={headings[0]} />}
    </section>
  );
}

/** Every point is drawn, however many there are, so that bars add up and no spike is lost. */
function outlineOf(points: Point[], slots: number, shape: ChartProps["shape"]) {
  const top = roundedUp(points.reduce((most, { value }) => Math.max(most, value), 0));
  // Few bars stay narrow.
  const half = 0.4 * Math.min(1, slots / 12);
  const parts = points.map(({ value, slot }) => {
    const height = (100 * (1 - value / top)).toFixed(2);
    return shape === "bars" ? `M${slot + 0.5 - half} 100V${height}h${2 * half}V100z` : `V${height}H${slot + 1}`;
  });
  return { top, outline: parts.join("") };
}

function roundedUp(value: number): number {
  if (value <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= value) ?? 10);
}
