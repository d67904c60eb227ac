import { oneLine } from "./sanitize.js";

/** A spreadsheet takes a cell that starts so for a formula. In some locales a cell starts after a `;` too. */
const FORMULA = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;

export function csvLine(cells: (string | number | null | undefined)[]): string {
  const cellOf = (cell: string) => {
    const text = oneLine(cell).replace(FORMULA, "$1'");
    return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return `${cells.map((cell) => (typeof cell === "string" ? cellOf(cell) : (cell ?? ""))).join(",")}\n`;
}
