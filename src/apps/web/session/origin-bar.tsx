import type { ComponentChildren } from "preact";
import { useKeys } from "../ui/hooks.js";

interface OriginBarProps {
  links: ComponentChildren;
  onClose(): void;
  children: ComponentChildren;
}

/** Tells where the picked line came from. */
export function OriginBar({ links, onClose, children }: OriginBarProps) {
  useKeys({ Escape: onClose });
  return (
    <section class="origin-bar" aria-label="Where the line came from">
      <div role="status">{children}</div>
      <p class="links">{links}</p>
      <button type="button" onClick={onClose}>
        Close
      </button>
    </section>
  );
}
