export const ELLIPSIS = "…";

/** Anything but the common characters that always form a grapheme cluster alone: Latin, symbols, kana, Han. */
const MAY_JOIN =
  /[^\t -\u02ff\u2010-\u20cf\u2100-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uff01-\uff9d]/;

/** Bounds the work on text that piles thousands of accents on one letter. */
const MAX_CLUSTER_LENGTH = 32;

let segmenter: Intl.Segmenter | undefined;

export function* graphemes(text: string): Generator<string> {
  if (!MAY_JOIN.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  for (const { segment } of segmenter.segment(text)) yield segment;
}

/** Keeps text of up to `limit` grapheme clusters whole, and cuts longer text to one less and an ellipsis. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  if (!MAY_JOIN.test(text.slice(0, limit + 1))) return text.slice(0, limit - 1) + ELLIPSIS;

  const head = text.slice(0, limit * MAX_CLUSTER_LENGTH);
  const clusters: string[] = [];
  for (const cluster of graphemes(head)) {
    if (clusters.push(cluster) > limit) return clusters.slice(0, limit - 1).join("") + ELLIPSIS;
  }
  return head.length === text.length ? text : clusters.slice(0, -1).join("") + ELLIPSIS;
}
