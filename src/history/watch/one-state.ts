import type { Log } from "../../agents/reading/address.js";
import type { Pulse } from "../../insights/pulse.js";
import { sessionIdOf } from "../../sessions/ids.js";
import { Signs } from "../../sessions/signs.js";
import type { SessionInfo } from "../../transcript/events.js";
import type { LiveState } from "../../transcript/state.js";

/** For a log that is being read already. Returns a function that gives its session's present state. */
export async function stateReader(log: Log) {
  const signs = await Signs.under([]);
  return (session: SessionInfo, pulse: Pulse): LiveState | undefined => {
    const state = log.state();
    if (!state || !pulse.last) return undefined;
    const id = sessionIdOf(state, session.id, false);
    return signs
      .read()
      .stateOf({ ...state, id, agent: session.agent, pulse: { ...pulse, version: session.version } }, Date.now());
  };
}
