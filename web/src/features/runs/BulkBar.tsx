import { Ban, Columns2, Pause, Play, Trash2, Undo2, X } from "lucide-react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/schema";
import { Button, IconButton, LinkButton } from "@/ui/Button";
import styles from "./BulkBar.module.css";
import { ExportMenu } from "./ExportMenu";
import { useRunAction } from "./useRunAction";

const actions = [
  ["pause", Pause],
  ["resume", Play],
  ["cancel", Ban],
  ["restore", Undo2],
  ["delete", Trash2],
] as const;

/** Offers each action that applies to any of the chosen runs, and applies it to just those. */
export function BulkBar({ runs, onClear }: { runs: Run[]; onClear: () => void }) {
  const { t } = useTranslation(["runs", "compare"]);
  const { act, pending } = useRunAction();
  return (
    <div role="group" aria-label={t("bulk")} className={styles.bar}>
      <strong aria-live="polite">{t("selected", { count: runs.length })}</strong>
      {actions.map(([action, icon]) => {
        const ids = runs.filter((run) => run.actions.includes(action)).map((run) => run.run_id);
        return (
          ids.length > 0 && (
            <Button
              key={action}
              small
              icon={icon}
              busy={pending === action}
              onClick={() => void act(action, ids, onClear)}
            >
              {t(`do.${action}`)}
              {ids.length < runs.length && <span className="muted numeric">{ids.length}</span>}
            </Button>
          )
        );
      })}
      {runs.length === 2 && (
        <LinkButton small icon={Columns2} to="/compare/runs" search={{ a: runs[0]?.run_id, b: runs[1]?.run_id }}>
          {t("compare:sides.title")}
        </LinkButton>
      )}
      <ExportMenu of={{ run: runs.map((run) => run.run_id) }} />
      <IconButton small icon={X} label={t("clearSelection")} onClick={onClear} />
    </div>
  );
}
