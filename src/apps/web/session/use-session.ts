import { useLayoutEffect, useMemo } from "preact/hooks";
import type { SessionReport } from "../../../insights/session-report.js";
import { useRedraw } from "../ui/hooks.js";
import { Bodies } from "./bodies.js";
import { Outline } from "./outline.js";
import type { Connection, SessionSource } from "./source.js";

export interface Session {
  source: SessionSource;
  outline: Outline;
  bodies: Bodies;
  connection: Connection;
  /** The last one, which a tab shows while it asks again. */
  reports: Map<string, SessionReport>;
}

/** A session that keeps itself up to date, and redraws its user. */
export function useSession(source: SessionSource): Session {
  const redraw = useRedraw();
  const blank = () => {
    const outline = new Outline();
    return { outline, bodies: new Bodies(source, (index) => outline.summary(index), redraw) };
  };
  const session = useMemo((): Session => ({ source, connection: "open", reports: new Map(), ...blank() }), [source]);
  useLayoutEffect(
    () =>
      source.watch({
        update(update) {
          if (update.reset) Object.assign(session, blank());
          session.outline.apply(update);
          redraw();
        },
        connection(connection) {
          session.connection = connection;
          redraw();
        },
      }),
    [source],
  );
  return session;
}
