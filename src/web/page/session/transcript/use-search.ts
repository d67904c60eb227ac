import { useEffect, useState } from "preact/hooks";
import { formatCount } from "../../../../text/format.js";
import { patternOf } from "../../../data/find.js";
import { useLoaded } from "../../ui/hooks.js";
import type { Session } from "../use-session.js";

const REFRESH_MS = 3000;
const MAX_MARKS = 2000;

export interface Search {
  text: string;
  setText(text: string): void;
  /** The index of the block that it is at. */
  current: number | undefined;
  status: string;
  step(direction: 1 | -1): void;
}

/** Finds blocks in the whole session, drawn or not, and goes to the first at or after `from`. */
export function useSearch({ source, outline }: Session, from: () => number, goTo: (index: number) => void): Search {
  const [text, setText] = useState("");
  const [current, setCurrent] = useState<number>();
  const {
    value = [],
    error,
    isLoading,
  } = useLoaded(text, async (signal) => (text ? source.search(text, signal) : []), {
    delayMs: 200,
    refreshMs: text && outline.state?.phase === "live" ? REFRESH_MS : undefined,
  });
  const matches = isLoading ? [] : value;
  const visit = (index: number | undefined) => {
    setCurrent(index);
    if (index !== undefined) goTo(index);
  };
  useEffect(() => {
    const start = from();
    visit(matches.find((index) => index >= start) ?? matches[0]);
  }, [isLoading]);

  const position = matches.indexOf(current ?? -1);
  const count = matches.length > 0 ? `${formatCount(position + 1)} of ${formatCount(matches.length)}` : "No match";
  return {
    text,
    setText,
    current,
    status: text && (isLoading ? "Searching…" : (error ?? count)),
    step: (direction) => visit(matches.at((position + direction) % matches.length)),
  };
}

/** The places where the text stands under an element, even across its inner elements. */
export function rangesOf(text: string, root: Element): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let all = "";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: all.length });
    all += node.nodeValue;
  }
  const placeOf = (offset: number, inside: number): [Node, number] => {
    const { node = root, start = offset } = nodes.findLast(({ start }) => start <= inside) ?? {};
    return [node, offset - start];
  };
  return [...all.matchAll(patternOf(text, "gi"))].slice(0, MAX_MARKS).map(({ index, 0: { length } }) => {
    const range = new Range();
    range.setStart(...placeOf(index, index));
    range.setEnd(...placeOf(index + length, index + length - 1));
    return range;
  });
}

/** Marks the text wherever it is drawn under an element, without changing the elements. */
export function useMarks(text: string, root: () => Element | null | undefined): void {
  useEffect(() => {
    const element = root();
    if (!text || !element || !CSS.highlights) return undefined;
    const mark = () => CSS.highlights.set("match", new Highlight(...rangesOf(text, element)));
    const observer = new MutationObserver(mark);
    observer.observe(element, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.delete("match");
    };
  }, [text]);
}
