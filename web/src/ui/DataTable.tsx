import { ArrowDown, ArrowUp } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import styles from "./DataTable.module.css";

export interface Column<Row, SortKey extends string = string> {
  header: string;
  cell: (row: Row) => ReactNode;
  /**
   * A "title" heads the row's card on a phone, and a click anywhere in the row goes to its link or button.
   * A "number" is right-aligned, a "mark" is narrow with an upright header, "prose" takes a card's whole
   * width, and "actions" have no visible header.
   */
  kind?: "title" | "number" | "mark" | "prose" | "actions";
  sortKey?: SortKey;
  /** Left out where the table is narrow. */
  minor?: boolean;
}

export interface Sort<SortKey extends string> {
  key: SortKey;
  descending: boolean;
}

interface Selection<Row> {
  keys: ReadonlySet<string>;
  onChange: (keys: Set<string>) => void;
  /** Names a row's checkbox. */
  label: (row: Row) => string;
}

interface Props<Row, SortKey extends string> {
  caption: string;
  /** A column that is false is left out. */
  columns: (Column<Row, SortKey> | false)[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
  sort?: Sort<SortKey>;
  onSort?: (sort: Sort<SortKey>) => void;
  selection?: Selection<Row>;
  /** The cells explain themselves, so a card leaves out their headers. */
  terse?: boolean;
  /** Shown in place of a table without rows. */
  empty?: ReactNode;
}

/** A table that becomes a list of cards on a phone. Put it in a flush Panel. */
export function DataTable<Row, SortKey extends string = string>(props: Props<Row, SortKey>) {
  const { caption, rows, rowKey, sort, onSort, selection, terse, empty } = props;
  const { t } = useTranslation();
  const columns = props.columns.filter((column) => column !== false);
  if (rows.length === 0 && empty) return empty;

  const chosen = rows.filter((row) => selection?.keys.has(rowKey(row))).length;
  function toggle(key: string) {
    const keys = new Set(selection?.keys);
    if (!keys.delete(key)) keys.add(key);
    selection?.onChange(keys);
  }

  return (
    <div className={styles.frame} role="group" aria-label={caption} tabIndex={0}>
      <table className={styles.table} aria-label={caption}>
        <thead>
          <tr>
            {selection && (
              <td data-kind="select">
                <label>
                  <input
                    type="checkbox"
                    aria-label={t("selectAll")}
                    checked={chosen > 0 && chosen === rows.length}
                    ref={(box) => void (box && (box.indeterminate = chosen > 0 && chosen < rows.length))}
                    onChange={() => selection.onChange(new Set(chosen === rows.length ? [] : rows.map(rowKey)))}
                  />
                </label>
              </td>
            )}
            {columns.map((column, index) => (
              <Header key={index} column={column} sort={sort} onSort={onSort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} onClick={followTitle}>
              {selection && (
                <td data-kind="select">
                  <label>
                    <input
                      type="checkbox"
                      aria-label={selection.label(row)}
                      checked={selection.keys.has(rowKey(row))}
                      onChange={() => toggle(rowKey(row))}
                    />
                  </label>
                </td>
              )}
              {columns.map((column, index) => (
                <td
                  key={index}
                  data-kind={column.kind}
                  data-minor={column.minor}
                  data-label={terse ? undefined : column.header}
                >
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

type HeaderProps<Row, SortKey extends string> = Pick<Props<Row, SortKey>, "sort" | "onSort"> & {
  column: Column<Row, SortKey>;
};

function Header<Row, SortKey extends string>({ column, sort, onSort }: HeaderProps<Row, SortKey>) {
  const { header, kind, minor, sortKey: key } = column;
  const current = key && sort?.key === key ? sort : undefined;
  const direction = current && (current.descending ? "descending" : "ascending");
  return (
    <th scope="col" data-kind={kind} data-minor={minor} aria-sort={direction}>
      {key && onSort ? (
        <button
          type="button"
          onClick={() => onSort({ key, descending: current ? !current.descending : kind === "number" })}
        >
          {header}
          {current && (current.descending ? <ArrowDown /> : <ArrowUp />)}
        </button>
      ) : (
        <span className={kind === "actions" ? "visually-hidden" : undefined}>{header}</span>
      )}
    </th>
  );
}

function followTitle(event: MouseEvent<HTMLElement>) {
  const onControl = (event.target as Element).closest("a, button, label, summary, dialog, [popover]");
  if (onControl || getSelection()?.isCollapsed === false) return;
  event.currentTarget.querySelector<HTMLElement>("[data-kind=title] :is(a, button)")?.click();
}

/** A cell with a quieter second line. */
export function TwoLines({ children, below }: { children: ReactNode; below: ReactNode }) {
  return (
    <div className={styles.twoLines}>
      <div>{children}</div>
      {below && <div className="muted small">{below}</div>}
    </div>
  );
}
