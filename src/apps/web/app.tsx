import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useMemo, useState } from "preact/hooks";
import { Keeping } from "./place/memory.js";
import { useFocusMemory } from "./place/use-focus.js";
import { hrefTo, useRoute } from "./route.js";
import { servedSource } from "./session/served-source.js";
import { SessionPage } from "./session/session-page.js";
import type { SessionSource } from "./session/source.js";
import { AdvicePage } from "./sessions/advice-page.js";
import { BoardPage } from "./sessions/board-page.js";
import { lastFilters } from "./sessions/filters.js";
import { ListPage } from "./sessions/list-page.js";
import { StatsPage } from "./sessions/stats-page.js";
import { useBoard } from "./sessions/use-board.js";
import { Help } from "./ui/help.js";
import { Notice } from "./ui/notice.js";
import { useScrollKeys } from "./ui/use-scroll-keys.js";

/** The first page waits no longer than this to learn whether anything is active. */
const FIRST_PAGE_MS = 1500;

const BOARD = { path: "/now", name: "Now", Page: BoardPage };
const SESSIONS = { path: "/", name: "Sessions", Page: ListPage };
const PAGES = [
  BOARD,
  SESSIONS,
  { path: "/stats", name: "Stats", Page: StatsPage },
  { path: "/advice", name: "Advice", Page: AdvicePage },
];

export function App() {
  const { path, params } = useRoute();
  const id = /^\/sessions\/(.+)/.exec(path)?.[1];
  const source = useMemo(() => id && servedSource(id), [id]);
  const current = PAGES.find((page) => page.path === path) ?? SESSIONS;
  const isAtStart = location.hash === "";
  const board = useBoard(isAtStart || (!id && current === BOARD));
  useEffect(() => {
    if (!isAtStart) return;
    const isActive = board.value?.items.some(({ state }) => state !== "gone");
    const start = () => location.replace(`#${(isActive ? BOARD : SESSIONS).path}`);
    const timer = setTimeout(start, board.isLoading ? FIRST_PAGE_MS : 0);
    return () => clearTimeout(timer);
  }, [isAtStart, board]);
  const filters = lastFilters(id || current === BOARD ? undefined : params);
  const navigation = (
    <nav aria-label="Pages">
      {PAGES.map((page) => (
        <a
          key={page.path}
          href={hrefTo(page === BOARD ? {} : filters, page.path)}
          aria-current={!id && page === current ? "page" : undefined}
        >
          {page.name}
        </a>
      ))}
    </nav>
  );
  const page = (
    <Keeping key={path} name={path}>
      {source ? <SessionPage source={source} /> : <current.Page board={board} />}
    </Keeping>
  );
  return (
    <Shell navigation={navigation}>{isAtStart ? <Notice kind="loading" title="Looking for sessions…" /> : page}</Shell>
  );
}

export function ExportApp({ source }: { source: SessionSource }) {
  return (
    <Shell>
      <SessionPage source={source} />
    </Shell>
  );
}

function Shell({ navigation, children }: { navigation?: ComponentChildren; children: ComponentChildren }) {
  const route = useRoute();
  const [error, clearError] = useErrorBoundary();
  // One page's fault must not take the others with it.
  useEffect(() => clearError(), [route]);
  useScrollKeys();
  useFocusMemory();
  return (
    <>
      <header class="bar">
        <span class="brand">toolreel</span>
        {navigation}
        <span class="spacer" />
        <ThemeChoice />
        <Help />
      </header>
      <main tabIndex={-1}>
        {error ? (
          <Notice kind="error" title="This is a fault in toolreel">
            {String(error)}
          </Notice>
        ) : (
          children
        )}
      </main>
    </>
  );
}

function ThemeChoice() {
  const [theme, setTheme] = useState(() => storage()?.getItem("theme") ?? "auto");
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    storage()?.setItem("theme", theme);
  }, [theme]);
  return (
    <select class="quiet" aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="auto">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

/** A sandboxed preview of an export has none. */
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
