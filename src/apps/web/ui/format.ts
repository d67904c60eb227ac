import type { BillFields } from "../../../history/json-fields.js";
import { formatElapsed } from "../../../text/format.js";

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export const formatMoment = (time: number | undefined) => (time ? MOMENT.format(time) : "");
export const formatClock = (time: number | undefined) => (time ? CLOCK.format(time) : "");
export const percent = (share: number) => `${(100 * share).toFixed(3)}%`;
export const elapsedText = (milliseconds: number | null) => (milliseconds === null ? "–" : formatElapsed(milliseconds));
export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const costOf = ({ costUsd, unpricedModels }: BillFields) => ({ cost: costUsd, unpriced: unpricedModels });
