import { useEffect, useState } from "preact/hooks";
import type { BoardState } from "../../view-model/api.js";
import { getJson } from "../client.js";
import { type Loaded, setTitleCount } from "../ui/hooks.js";

/** It is asked for, since a stream for each tab would use up a browser's six connections. */
const REFRESH_MS = { shown: 500, elsewhere: 2000 };

/** Also while the tab is hidden, for the count in its title. */
export function useBoard(isShown: boolean): Loaded<BoardState> {
  const [loaded, setLoaded] = useState<Loaded<BoardState>>({ isLoading: true });
  useEffect(() => {
    const stopper = new AbortController();
    const load = async () => {
      const outcome = await getJson<BoardState>("board", {}, stopper.signal).then(
        (value) => ({ value, error: undefined }),
        ({ message }: Error) => ({ value: undefined, error: message }),
      );
      if (stopper.signal.aborted) return;
      setTitleCount(countOf(outcome.value));
      // The rows stay under an error, such as a reload causes as it begins, so that their place is not lost.
      if (isShown) setLoaded(({ value }) => ({ ...outcome, value: outcome.value ?? value, isLoading: false }));
      timer = setTimeout(load, REFRESH_MS[isShown && !document.hidden ? "shown" : "elsewhere"]);
    };
    // Any other page gets the server to itself first.
    let timer = setTimeout(load, isShown ? 0 : REFRESH_MS.elsewhere);
    return () => {
      stopper.abort();
      clearTimeout(timer);
    };
  }, [isShown]);
  return loaded;
}

/** The sessions that need the user, or else those that are active. */
function countOf(board: BoardState | undefined): string {
  const count = (...states: string[]) => board?.items.filter(({ state }) => states.includes(state)).length ?? 0;
  const [needy, others] = [count("waiting", "failed"), count("working", "done")];
  return needy > 0 ? `(${needy}) ` : others > 0 ? `${others} active · ` : "";
}
