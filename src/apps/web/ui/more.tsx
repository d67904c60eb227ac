import { formatCount, plural } from "../../../text/format.js";
import { useKept } from "../place/memory.js";

const STEP = 100;

/** The first of some items, and a button that says how many there are and shows more. */
export function useFirst<Item>(name: string, items: readonly Item[], first: number, noun: string) {
  const [limit, setLimit] = useKept(`${name} shown`, first);
  const left = items.length - limit;
  const more = left > 0 && (
    <button type="button" class="more" onClick={() => setLimit(limit + STEP)}>
      Show {plural(Math.min(STEP, left), `more ${noun}`)}
      {left > STEP && ` (${formatCount(items.length)} in all)`}
    </button>
  );
  return { shown: items.slice(0, limit), more };
}
