import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useKept } from "../place/memory.js";
import { percent } from "./format.js";
import { useFirst } from "./more.js";

const FIRST_ROWS = 12;

export interface Column<Row> {
  heading: string;
  text(row: Row): ComponentChildren;
  /** What it sorts by. Rows in which that is unknown come last. */
  value(row: Row): number | string | null | undefined;
  /** Draws a bar of the value's size beside the text. */
  bar?: "plain" | "bad";
  /** A sort starts with the lowest, as it does for text. */
  isOrdinal?: boolean;
}

interface Order {
  heading: string;
  isRising: boolean;
}

interface TableProps<Row> {
  title: string;
  rows: readonly Row[];
  /** The first names the rows. */
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
  /** The heading of the column that it is sorted by at first. */
  sortedBy: string;
}

export function TableCard<Row>({ children, ...props }: TableProps<Row> & { children?: ComponentChildren }) {
  if (props.rows.length === 0) return null;
  return (
    <section class="card">
      <h2>{props.title}</h2>
      <Table {...props} />
      {children && <p class="note">{children}</p>}
    </section>
  );
}

/** Any column sorts it. */
export function Table<Row>({ title, rows, columns, keyOf, sortedBy }: TableProps<Row>) {
  const firstOrder = (heading: string): Order => {
    const column = columns.find((each) => each.heading === heading);
    return { heading, isRising: !!column?.isOrdinal || typeof column?.value(rows[0] as Row) === "string" };
  };
  const [order, setOrder] = useKept(`${title} order`, firstOrder(sortedBy));
  const { value } = columns.find(({ heading }) => heading === order.heading) ?? (columns[0] as Column<Row>);
  const sorted = useMemo(() => sortedRows(rows, value, order.isRising), [rows, order.heading, order.isRising]);
  const { shown, more } = useFirst(title, sorted, FIRST_ROWS, "row");
  const tops = columns.map(({ bar, value }) =>
    bar ? rows.reduce((top, row) => Math.max(top, Number(value(row) ?? 0)), 0) : 0,
  );
  const sortBy = (heading: string) =>
    setOrder(heading === order.heading ? { heading, isRising: !order.isRising } : firstOrder(heading));
  return (
    <>
      <table
        class={`bar-table ${columns.length > 3 ? "wide" : ""}`}
        aria-label={title}
        style={{ "--figures": columns.length - 1 }}
      >
        <thead>
          <tr>
            {columns.map(({ heading }) => (
              <th
                scope="col"
                key={heading}
                aria-sort={heading !== order.heading ? undefined : order.isRising ? "ascending" : "descending"}
              >
                <button type="button" aria-label={`${title}: sort by ${heading}`} onClick={() => sortBy(heading)}>
                  {heading}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={keyOf(row)} data-key={`${title} ${keyOf(row)}`}>
              {columns.map(({ heading, text, value, bar }, at) => (
                <td key={heading}>
                  {bar ? (
                    <span class={`measure ${bar}`}>
                      <span>{text(row)}</span>
                      <span>
                        <i style={{ width: percent(Number(value(row) ?? 0) / (tops[at] || 1)) }} />
                      </span>
                    </span>
                  ) : (
                    text(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

function sortedRows<Row>(rows: readonly Row[], valueIn: Column<Row>["value"], isRising: boolean): Row[] {
  return rows.toSorted((one, other) => {
    const [a, b] = [valueIn(one) ?? null, valueIn(other) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (isRising ? 1 : -1) * (typeof a === "string" ? a.localeCompare(`${b}`) : a - Number(b));
  });
}
