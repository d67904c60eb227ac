export function row(work, value, unit, detail, target) {
  const verdict = target === undefined ? "" : `${value <= target ? "meets" : "MISSES"} ${target}`;
  const figure = `${value.toFixed(unit === "MB" || Number.isInteger(value) ? 0 : value < 0.1 ? 3 : 2)} ${unit}`;
  console.log(`${work.padEnd(42)}${figure.padEnd(22)}${detail.padEnd(26)}${verdict}`);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
