import { FileText, Scale } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { ReplayDocument, ReplayReview, RunDetail } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { CopyButton } from "@/ui/Code";
import { WithAside } from "@/ui/Layout";
import { Notice } from "@/ui/Notice";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { EventLinks } from "../EventLinks";
import { Finding, Findings } from "../Findings";
import { useRunPath } from "../place";
import { useName } from "../useName";
import { Prose } from "./Prose";

export default function Report({ run }: { run: RunDetail }) {
  const { t } = useTranslation("run");
  const path = useRunPath();
  const judged = api.useQuery("get", "/api/v1/runs/{run}/review", path);
  return (
    <WithAside
      aside={
        <div>
          <Panel title={t("review.title")} description={t("review.description")}>
            <Loaded query={judged}>
              {({ review }) =>
                review ? (
                  <Review review={review} />
                ) : (
                  <p className="muted">{t(run.judge ? "review.later" : "review.none")}</p>
                )
              }
            </Loaded>
          </Panel>
        </div>
      }
    >
      <Loaded query={api.useQuery("get", "/api/v1/runs/{run}/report", path)}>
        {({ answer, files }) =>
          answer || files.length > 0 ? (
            [...files, ...(answer ? [answer] : [])].map((document) => (
              <Document key={document.path ?? ""} {...document} />
            ))
          ) : (
            <Panel>
              <Empty icon={FileText} title={t("report.none")} />
            </Panel>
          )
        }
      </Loaded>
    </WithAside>
  );
}

function Document({ path, event, html, markdown, truncated }: ReplayDocument) {
  const { t } = useTranslation("run");
  return (
    <Panel
      title={path ?? t("report.answer")}
      actions={
        <>
          <EventLinks events={[event]} />
          <CopyButton text={markdown} />
        </>
      }
    >
      <Prose html={html} />
      {truncated && <Notice title={t("report.truncated")} />}
    </Panel>
  );
}

function Review({ review: { error, score, summary, criteria = [] } }: { review: ReplayReview }) {
  const { t } = useTranslation("run");
  const format = useFormat();
  const name = useName();
  if (score === null) {
    return (
      <Notice tone="warn" title={t("review.failed")}>
        {error}
      </Notice>
    );
  }
  return (
    <>
      <strong className="numeric">{t("review.score", { score })}</strong>
      <p>{summary}</p>
      <Findings>
        {criteria.map(({ id, why, score, events }) => (
          <Finding
            key={id}
            icon={Scale}
            tone="neutral"
            title={name("criterion", id)}
            why={why}
            events={events}
            value={format.number(score)}
          />
        ))}
      </Findings>
    </>
  );
}
