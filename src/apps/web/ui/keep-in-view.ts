const USER_MOVES = ["pointerdown", "wheel", "keydown"];

/** For a click that opens a panel under a list. The list shrinks, and what was clicked stays in it until the next move. */
export function keepInView(clicked: Element): void {
  const list = clicked.closest(".virtual");
  if (!list) return;
  const observer = new ResizeObserver(() => {
    const hidden = clicked.getBoundingClientRect().bottom - list.getBoundingClientRect().bottom;
    if (hidden > 0) list.scrollTop += hidden;
  });
  observer.observe(list);
  const stop = () => {
    observer.disconnect();
    for (const move of USER_MOVES) removeEventListener(move, stop);
  };
  for (const move of USER_MOVES) addEventListener(move, stop, { passive: true });
}
