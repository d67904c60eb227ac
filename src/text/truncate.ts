export const ELLIPSIS = "…";

/** Characters that always form a grapheme cluster alone: Latin, Greek, Cyrillic, symbols, kana, Han, Hangul. */
const ALONE =
  "\\t -\\u02ff\\u0370-\\u0482\\u2010-\\u20cf\\u2100-\\u2bff\\u3000-\\u3029\\u3041-\\u3096\\u30a0-\\u30ff" +
  "\\u4e00-\\u9fff\\uac00-\\ud7a3\\ue000-\\uf8ff\\uff01-\\uff9d";
const NOT_ALONE = new RegExp(`[^${ALONE}]`);
const INVISIBLE = "[\\t\\x7f-\\x9f\\xad\\u2028-\\u202e\\u2060-\\u206f]";
/** Anything but those, emoji that join nothing, and the selector that makes a symbol an emoji. */
const NEEDS_SEGMENTER = new RegExp(
  `[^${ALONE}\\ufe0f\\u{1f300}-\\u{1f3fa}\\u{1f400}-\\u{1faff}]|${INVISIBLE}\\ufe0f`,
  "u",
);

/** Bounds the work on text that piles thousands of accents on one letter. */
const MAX_CLUSTER_LENGTH = 32;

let segmenter: Intl.Segmenter | undefined;

/** Spares common text the segmenter, whose first use takes as long as showing a short session. */
export function* graphemes(text: string): Generator<string> {
  if (NEEDS_SEGMENTER.test(text)) {
    segmenter ??= new Intl.Segmenter();
    for (const { segment } of segmenter.segment(text)) yield segment;
  } else {
    for (const [cluster] of text.matchAll(/.\ufe0f*/gsu)) yield cluster;
  }
}

/** Keeps text of up to `limit` grapheme clusters whole, and cuts longer text to one less and an ellipsis. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  if (!NOT_ALONE.test(text.slice(0, limit + 1))) return text.slice(0, limit - 1) + ELLIPSIS;

  const head = text.slice(0, limit * MAX_CLUSTER_LENGTH);
  const clusters: string[] = [];
  for (const cluster of graphemes(head)) {
    if (clusters.push(cluster) > limit) return clusters.slice(0, limit - 1).join("") + ELLIPSIS;
  }
  return head.length === text.length ? text : clusters.slice(0, -1).join("") + ELLIPSIS;
}
