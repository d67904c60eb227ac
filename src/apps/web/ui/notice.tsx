import type { ComponentChildren } from "preact";
import { plural } from "../../../text/format.js";
import { useKept } from "../place/memory.js";

interface NoticeProps {
  kind: "empty" | "loading" | "error";
  title: string;
  children?: ComponentChildren;
}

/** Stands where content would, and says why there is none. */
export function Notice({ kind, title, children }: NoticeProps) {
  return (
    <div class={`state ${kind}`} role={kind === "error" ? "alert" : "status"}>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  const [isOpen, setOpen] = useKept("warnings", warnings.length === 1);
  if (warnings.length === 0) return null;
  return (
    <details class="banner" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{plural(warnings.length, "warning")} while reading</summary>
      <ul>
        {warnings.map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
    </details>
  );
}
