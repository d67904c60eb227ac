import { type BlockSummary, inReadingOrder, type TurnSummary } from "../../../history/store/summary.js";
import { callDuration } from "../../../transcript/call-duration.js";

const CALLS_PER_STRIP = 80;
/** A call that starts after this share of a strip, and does not fit, starts the next. */
const LATE_SHARE = 0.75;

/** The lengths of time that a strip can stand for, in milliseconds. */
export const SCALES = [10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 14_400].map((seconds) => 1000 * seconds);

export interface Bar {
  call: BlockSummary;
  start: number;
  end: number;
  /** Calls that overlap in time are in different lanes. */
  lane: number;
}

/** Some of a turn's calls. Every strip stands for the same length of time, so that bars can be compared. */
export interface Strip {
  turn: TurnSummary;
  part: number;
  start: number;
  lanes: number;
  bars: Bar[];
}

export const callsOf = (turn: TurnSummary) => inReadingOrder(turn).filter(({ kind }) => kind === "tool_call");

export const tookOf = ({ time, endTime }: BlockSummary) => callDuration(time, endTime) ?? null;

function timedCalls(turn: TurnSummary): Omit<Bar, "lane">[] {
  return (
    callsOf(turn)
      // Even a call of no length takes its moment, so that calls made at once stand apart.
      .flatMap((call) => (call.time ? { call, start: call.time, end: Math.max(call.time + 1, call.endTime ?? 0) } : []))
      .sort((a, b) => a.start - b.start)
  );
}

/** The least in which most turns fit, or for long turns most stretches of a strip's worth of calls. */
export function fittingScale(turns: TurnSummary[]): number {
  const lengths = turns.flatMap((turn) => {
    const calls = timedCalls(turn);
    return Array.from({ length: Math.ceil(calls.length / CALLS_PER_STRIP) }, (_, part) => {
      const some = calls.slice(part * CALLS_PER_STRIP, (part + 1) * CALLS_PER_STRIP);
      return Math.max(...some.map(({ end }) => end)) - (some[0]?.start ?? 0);
    });
  });
  const usual = lengths.sort((a, b) => a - b)[Math.floor(0.6 * lengths.length)] ?? 0;
  return SCALES.find((scale) => scale >= usual) ?? (SCALES.at(-1) as number);
}

export function stripsOf(turn: TurnSummary, scale: number): Strip[] {
  const strips: Strip[] = [];
  let laneEnds: number[] = [];
  for (const bar of timedCalls(turn)) {
    let strip = strips.at(-1);
    const isBeyond = ({ start }: Strip) => bar.end > start + scale && bar.start > start + LATE_SHARE * scale;
    if (!strip || strip.bars.length === CALLS_PER_STRIP || isBeyond(strip)) {
      strip = { turn, part: strips.length, start: bar.start, lanes: 0, bars: [] };
      strips.push(strip);
      laneEnds = [];
    }
    const free = laneEnds.findIndex((laneEnd) => laneEnd <= bar.start);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = bar.end;
    strip.lanes = laneEnds.length;
    strip.bars.push({ ...bar, lane });
  }
  return strips;
}
