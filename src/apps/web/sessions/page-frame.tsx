import type { ComponentChildren } from "preact";
import { usePlace } from "../place/use-place.js";
import { useTitle } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";

interface PageFrameProps {
  title: string;
  /** What the page adds up to. */
  summary: ComponentChildren;
  children: ComponentChildren;
}

/** What the board, the list, the stats and the advice have in common. */
export function PageFrame({ title, summary, children }: PageFrameProps) {
  useTitle(title);
  usePlace("page", () => document.querySelector("main"), { starts: "top" });
  return (
    <div class="page">
      <header class="page-head">
        <h1>{title}</h1>
        <span class="dim" role="status">
          {summary}
        </span>
      </header>
      {children}
    </div>
  );
}

/** `whereWeLooked` is there only if no log was found at all. */
export function NoSessions({ whereWeLooked, advice }: { whereWeLooked: string | undefined; advice: string }) {
  if (!whereWeLooked)
    return (
      <Notice kind="empty" title="No session matches">
        {advice}
      </Notice>
    );
  const places = whereWeLooked.split("\n").filter((line) => line.startsWith(" "));
  return (
    <div class="state empty wordy" role="status">
      <strong>No sessions yet</strong>
      <p>A session shows here as soon as an agent writes its log. These places were searched:</p>
      <pre>{places.map((place) => place.trim()).join("\n")}</pre>
      <p>
        If your logs are elsewhere, run <code>toolreel serve --root DIR</code>. To see what was found of each agent, run{" "}
        <code>toolreel doctor</code>. To try the page on made-up sessions, run <code>toolreel serve --example</code>.
      </p>
    </div>
  );
}
