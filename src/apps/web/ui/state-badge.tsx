import { type Stated, stateText } from "../../../transcript/state.js";
import { markOf } from "../../view-model/states.js";

export function StateBadge({ live, text = stateText(live) }: { live: Stated; text?: string }) {
  return (
    <span class={`badge live ${live.mayBeWaiting ? "" : live.state}`}>
      <span aria-hidden="true">{markOf(live)} </span>
      {text}
    </span>
  );
}
