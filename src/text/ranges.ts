/** Rising numbers as their unbroken runs: `["1-3", "7"]`. */
export function rangesIn(numbers: number[]): string[] {
  const runs: [first: number, last: number][] = [];
  for (const number of numbers) {
    const run = runs.at(-1);
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (last > first ? `${first}-${last}` : `${first}`));
}
