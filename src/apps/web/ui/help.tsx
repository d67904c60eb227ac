import { useRef } from "preact/hooks";
import { useKeys } from "./hooks.js";

const KEYS = [
  ["/", "Search"],
  ["j k", "Next or previous row"],
  ["Enter", "Open or fold"],
  ["n N", "Next or previous match"],
  ["] [", "Next or previous turn"],
  ["e E", "Next or previous failure"],
  ["g G", "Start or end"],
  ["f", "Follow the end"],
  ["p", "Play or pause"],
  ["v", "Next view"],
  ["y", "Copy a link to the block"],
  ["1 2 3 4 5", "A session's tabs"],
  ["?", "This list"],
] as const;

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useKeys({ "?": open });
  return (
    <>
      <button type="button" class="quiet wide-only" onClick={open}>
        Keys
      </button>
      <dialog ref={dialog} aria-label="Keys">
        <h2>Keys</h2>
        <dl class="keys">
          {KEYS.map(([keys, action]) => (
            <div key={keys}>
              <dt>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dt>
              <dd>{action}</dd>
            </div>
          ))}
        </dl>
        <button type="button" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </dialog>
    </>
  );
}
