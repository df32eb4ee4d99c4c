import { keepPreviousData } from "@tanstack/react-query";
import { memo, useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { ArchiveFileDiff, WorkspaceDiff } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";
import { useRunPath } from "../place";
import { pathText } from "../steps";
import styles from "./Diff.module.css";

const [filesAtOnce, linesAtOnce] = [50, 500];
const tones = { added: "good", deleted: "bad", modified: "warn", mode: "neutral" } as const;

/** The workspace just after an event that changed it. Event 0 is before any did. */
export const Diff = memo(function Diff({ event }: { event: number }) {
  const { t } = useTranslation("run");
  const query = api.useQuery(
    "get",
    "/api/v1/runs/{run}/diff",
    { params: { ...useRunPath().params, query: { event } } },
    { enabled: event > 0, staleTime: "static", placeholderData: keepPreviousData },
  );
  return (
    <Panel flush title={t("diff.title")}>
      {event === 0 ? (
        <p className={styles.note}>{t("diff.none")}</p>
      ) : (
        <Loaded query={query}>{(diff) => <Files diff={diff} />}</Loaded>
      )}
    </Panel>
  );
});

function Files({ diff: { files, git_files_changed: inGit } }: { diff: WorkspaceDiff }) {
  const { t } = useTranslation("run");
  const [shown, setShown] = useState(filesAtOnce);
  const latestFirst = files.toSorted((a, b) => b.ref - a.ref);
  return (
    <>
      {latestFirst.slice(0, shown).map((file, index) => (
        <File key={file.repository + pathText(file.path)} file={file} latest={index === 0} />
      ))}
      {files.length > shown && (
        <Button variant="ghost" onClick={() => setShown(shown + filesAtOnce)}>
          {t("diff.more")}
        </Button>
      )}
      {files.length === 0 && inGit === 0 && <p className={styles.note}>{t("diff.none")}</p>}
      {inGit > 0 && <p className={styles.note}>{t("diff.git", { count: inGit })}</p>}
    </>
  );
}

function File({ file, latest }: { file: ArchiveFileDiff; latest: boolean }) {
  const { t } = useTranslation("run");
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? latest;
  return (
    <div className={styles.file}>
      <button type="button" aria-expanded={open} onClick={() => setChosen(!open)}>
        <code>
          <bdi>
            {file.repository && <span className="muted">{file.repository}/</span>}
            {pathText(file.path)}
          </bdi>
        </code>
        <Badge tone={tones[file.status]}>{t(`diff.status.${file.status}`)}</Badge>
      </button>
      {open &&
        (file.omitted ? (
          <p className={styles.note}>{t(`diff.omitted.${file.omitted}`)}</p>
        ) : (
          <Patch text={file.patch} />
        ))}
    </div>
  );
}

function Patch({ text }: { text: string }) {
  const { t } = useTranslation("run");
  const [shown, setShown] = useState(linesAtOnce);
  const lines = text
    .slice(Math.max(0, text.search(/^@@/m)))
    .trimEnd()
    .split("\n");
  return (
    <pre tabIndex={0} className={styles.patch}>
      {lines.slice(0, shown).map((line, index) => (
        <span key={index} data-tone={{ "+": "good", "-": "bad", "@": "accent" }[line.charAt(0)]}>
          {line || " "}
        </span>
      ))}
      {lines.length > shown && (
        <Button small variant="ghost" onClick={() => setShown(shown + 4 * linesAtOnce)}>
          {t("diff.more")}
        </Button>
      )}
    </pre>
  );
}
