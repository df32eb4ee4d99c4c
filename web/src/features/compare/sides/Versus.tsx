import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { RunDetail } from "@/api/schema";
import { EventLinks } from "@/features/run/EventLinks";
import { unknown } from "@/i18n/format";
import { Panel } from "@/ui/Panel";
import type { Both } from "./align";
import styles from "./Versus.module.css";

export interface Cell {
  value: ReactNode;
  why?: string;
  events?: readonly number[];
}

export interface Line {
  key: string;
  title: ReactNode;
  /** Heads the lines below it. */
  heading?: boolean;
  cells: Both<Cell>;
  difference?: ReactNode;
  differs: boolean;
}

export interface View {
  runs: [RunDetail, RunDetail];
  onlyDiffering: boolean;
}

/** A table of two runs. All have the same columns, so that a run stays on its side down the page. */
export function Versus({ title, lines, view }: { title: string; lines: Line[]; view: View }) {
  const { t } = useTranslation("compare");
  if (lines.length === 0) return null;
  const shown = lines.filter(({ differs }) => differs || !view.onlyDiffering);
  return (
    <Panel flush>
      <table className={styles.table} aria-label={title}>
        <thead>
          <tr>
            <th scope="col">
              <h2>{title}</h2>
            </th>
            {view.runs.map(({ label }, side) => (
              <th key={side} scope="col" title={label}>
                <bdi className="truncate">{label}</bdi>
              </th>
            ))}
            <th scope="col">{t("difference")}</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((line) => (
            <tr key={line.key} data-heading={line.heading}>
              <th scope="row">{line.title}</th>
              {view.runs.map(({ run_id: run }, side) => (
                <td key={side}>
                  <Side run={run} cell={line.cells[side]} />
                </td>
              ))}
              <td className="numeric">{line.difference}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length === 0 && <p className={styles.same}>{t("sides.same")}</p>}
    </Panel>
  );
}

function Side({ run, cell }: { run: string; cell: Cell | undefined }) {
  if (!cell) return <span className="muted">{unknown}</span>;
  return (
    <>
      <div className={styles.side}>
        <span className={styles.value}>{cell.value}</span>
        <EventLinks run={run} events={cell.events} />
      </div>
      {cell.why && <div className="muted small">{cell.why}</div>}
    </>
  );
}
