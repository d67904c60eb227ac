import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { fitParagraphs } from "./fit.js";
import { marked, paragraphsToText, span } from "./paragraph.js";

const fitted = (text, overflow, columns) =>
  paragraphsToText(fitParagraphs([marked(span("● "), text, "plain", overflow)], columns, stringWidth));

test("prose wraps at spaces, and a list item under its own text", () => {
  expect(fitted("one two three four five six\n- seven eight nine ten eleven", "wrap", 22)).toBe(
    "● one two three four\n  five six\n  - seven eight nine\n    ten eleven\n",
  );
});

test("a preview is cut by columns, not by characters", () => {
  expect(fitted("字".repeat(20), "cut", 20)).toBe(`● ${"字".repeat(8)}…\n`);
});

test("no row is wider than the screen, and wrapping loses only spaces", () => {
  const piece = fc.constantFrom("word", " ", "\t", "字", "👩‍💻", "\n", "- ", "x".repeat(50));
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 60, size: "max" }),
      fc.integer({ min: 20, max: 80 }),
      (pieces, columns) => {
        const text = pieces.join("");
        const wrapped = fitted(text, "wrap", columns);
        for (const row of (wrapped + fitted(text, "cut", columns)).split("\n"))
          expect(stringWidth(row)).toBeLessThanOrEqual(columns);
        expect(wrapped.replace(/\s/g, "")).toBe(`●${text.replace(/\s/g, "")}`);
      },
    ),
  );
});
