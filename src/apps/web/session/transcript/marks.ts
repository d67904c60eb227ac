import { useEffect } from "preact/hooks";
import { rowIn } from "../../place/hold.js";

const MAX_MARKS = 2000;
const INLINE = new Set(["SPAN", "CODE", "STRONG", "EM", "S", "A"]);
/** The page's own words, which the search does not find either. */
const UNSEARCHED = ".own, .badge, .took, .permalink, .more, .run, .usage, .images, .bare";

/** The `nth` match in the row with this key. */
export interface Spot {
  key: string;
  nth: number;
}

/**
 * The places where a pattern matches under an element, even across its inner elements. The ranges are static, because a
 * browser updates every live one for each element that it removes.
 */
function* rangesOf(pattern: RegExp, root: Element): Generator<StaticRange> {
  const nodes: { node: Text; start: number }[] = [];
  let all = "\n";
  const read = (parent: Element) => {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node instanceof Text) {
        nodes.push({ node, start: all.length });
        all += node.data;
      } else if (node instanceof Element && !node.matches(UNSEARCHED)) {
        const edge = INLINE.has(node.tagName) && parent.tagName !== "BUTTON" ? "" : "\n";
        all += edge;
        read(node);
        all += edge;
      }
    }
  };
  read(root);
  let at = 0;
  const placeOf = (offset: number, isEnd: boolean) => {
    while ((nodes[at + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset - Number(isEnd)) at++;
    const { node, start } = nodes[at] as (typeof nodes)[number];
    return [node, Math.max(0, Math.min(node.length, offset - start))] as const;
  };
  for (const { index, 0: found } of nodes.length > 0 ? all.matchAll(pattern) : []) {
    const [startContainer, startOffset] = placeOf(index, false);
    const [endContainer, endOffset] = placeOf(index + found.length, true);
    yield new StaticRange({ startContainer, startOffset, endContainer, endOffset });
  }
}

/** The last one, if the row draws fewer. */
export function nthRange(pattern: RegExp, row: Element, nth: number): Range | undefined {
  let [found, left]: [StaticRange | undefined, number] = [undefined, nth];
  for (found of rangesOf(pattern, row)) if (left-- === 0) break;
  if (!found) return undefined;
  const range = new Range();
  range.setStart(found.startContainer, found.startOffset);
  range.setEnd(found.endContainer, found.endOffset);
  return range;
}

/** Marks the matches in the rows and in the title, and the one at `spot` more strongly, without changing the elements. */
export function useMarks(pattern: RegExp | undefined, spot: Spot | undefined, list: () => Element | null | undefined) {
  useEffect(() => {
    const element = list();
    if (!pattern || !element || !CSS.highlights) return undefined;
    const mark = () => {
      const marks = new Highlight();
      for (const root of [
        ...element.querySelectorAll("[data-key]"),
        ...document.querySelectorAll(".session-head h1"),
      ]) {
        let left = MAX_MARKS;
        for (const range of rangesOf(pattern, root)) {
          marks.add(range);
          if (--left === 0) break;
        }
      }
      CSS.highlights.set("match", marks);
      const row = spot && rowIn(element, spot.key);
      const current = row && nthRange(pattern, row, spot.nth);
      CSS.highlights.set("current", Object.assign(new Highlight(...(current ? [current] : [])), { priority: 1 }));
    };
    const observer = new MutationObserver(mark);
    observer.observe(element, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.clear();
    };
  }, [pattern, spot]);
}
