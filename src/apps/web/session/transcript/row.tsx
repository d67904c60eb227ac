import { useErrorBoundary, useMemo } from "preact/hooks";
import { priceIn } from "../../../../pricing/bill.js";
import { countsShown } from "../../../../render/collapse.js";
import type { ToolSummaryBlock } from "../../../../render/options.js";
import { drawUsage } from "../../../../render/usage.js";
import { plural } from "../../../../text/format.js";
import type { Block } from "../../../../transcript/blocks.js";
import type { PricedUsage } from "../../../view-model/api.js";
import { undrawnMatch } from "../../../view-model/find.js";
import type { Item } from "../../../view-model/items.js";
import { Keeping } from "../../place/memory.js";
import { blockHref } from "../../route.js";
import { Fold } from "../../ui/fold.js";
import { formatClock } from "../../ui/format.js";
import { useLatest } from "../../ui/hooks.js";
import { Paragraphs } from "../../ui/paragraphs.js";
import { BlockView } from "./block-view.js";
import { nameOf } from "./rows.js";

const MAX_INDENTS = 6;

interface RowProps {
  item: Item;
  /** Missing while it is fetched. */
  body: Block | undefined;
  isCursor: boolean;
  /** What the search is looking for, if it is at this row. */
  finds: RegExp | undefined;
  /** That comes from a search of all sessions, which also finds what is not drawn. */
  isHit: boolean;
  onToggle(): void;
  onFocus(): void;
}

export function Row({ item, body, isCursor, finds, isHit, onFocus, ...props }: RowProps) {
  const { block, part, depth, run, isOpen, rewound } = item;
  const onToggle = useLatest(props.onToggle);
  const [error] = useErrorBoundary();
  // The list redraws on every scroll, and a row's content only when it has changed.
  const content = useMemo(() => {
    if (run)
      return (
        <Fold {...{ isOpen, onToggle }}>
          <RunSummary run={run} />
        </Fold>
      );
    if (part === "usage") {
      const paragraphs = (block.usage ?? []).map((usage: PricedUsage) => drawUsage(usage, isOpen, priceIn(usage)));
      return <Paragraphs paragraphs={paragraphs} class="aside" />;
    }
    if (!body) return <div class="placeholder" role="img" aria-label="Loading" />;
    const undrawn = isHit && finds && undrawnMatch(body, finds);
    return (
      <Keeping name={nameOf(item)}>
        <BlockView {...{ item, body, finds, onToggle }} />
        {undrawn && (
          <div class="callout">
            <p class="own">The match is in a part of this record that is not usually shown:</p>
            <pre>{undrawn}</pre>
          </div>
        )}
      </Keeping>
    );
  }, [item, body, finds, isHit]);

  const classes = [
    "row",
    part === "block" || part === "end" ? block.kind : part,
    isCursor && "cursor",
    isOpen && "open",
    depth > 0 && "nested",
    rewound && "rewound",
  ];
  return (
    <article
      class={classes.filter(Boolean).join(" ")}
      style={{ "--depth": Math.min(depth, MAX_INDENTS) }}
      tabIndex={-1}
      onFocusIn={onFocus}
    >
      <div class="body">
        {rewound === "first" && <span class="badge warning">Rewound</span>}
        {error ? <p class="bare error">This block cannot be drawn: {String(error)}</p> : content}
      </div>
      {part === "block" && (
        <a class="permalink" href={blockHref(block.id)} title="Link to this block">
          {formatClock(block.time) || "link"}
        </a>
      )}
    </article>
  );
}

function RunSummary({ run }: { run: ToolSummaryBlock }) {
  const { total, failed } = run;
  const counts = countsShown(run).map(([name, count]) => `${name} ×${count}`);
  return (
    <>
      <strong>{plural(total, "call")}</strong>
      <span class="label">{counts.join(", ")}</span>
      {failed > 0 && <span class="error">{failed} failed</span>}
    </>
  );
}
