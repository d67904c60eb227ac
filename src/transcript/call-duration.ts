/**
 * From a call's record to its result's, in milliseconds. Some agents write the two together once the call is over, with
 * one time. That says nothing of how long it took.
 */
export function callDuration(start: number | null | undefined, end: number | null | undefined): number | undefined {
  return start && end && end > start ? end - start : undefined;
}
