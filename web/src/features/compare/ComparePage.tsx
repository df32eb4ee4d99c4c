import { useMutation } from "@tanstack/react-query";
import { ChartNoAxesColumn, Download, ListChecks } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api, client } from "@/api/client";
import { download } from "@/api/download";
import { Button, LinkButton } from "@/ui/Button";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { toastError } from "@/ui/Toast";
import { Chooser } from "./Chooser";
import { Chosen } from "./Chosen";
import { usePlace } from "./place";
import { Results } from "./Results";
import { mostLabels, queryOf } from "./search";

const pollMs = 10_000;

export default function ComparePage() {
  const { t } = useTranslation("compare");
  const [search] = usePlace();
  const [choosing, setChoosing] = useState(false);
  const named = Boolean(search.label ?? search.batch);
  const params = { query: queryOf(search) };
  const comparison = api.useQuery(
    "get",
    "/api/v1/comparison",
    { params },
    {
      enabled: named,
      refetchInterval: ({ state }) => (state.data?.leaderboard.some(({ runs }) => runs.unfinished) ? pollMs : false),
    },
  );
  const save = useMutation({
    mutationFn: () => download(client.GET("/api/v1/comparison/report", { params, parseAs: "blob" })),
    onError: toastError,
  });
  return (
    <Page>
      <PageHeader
        title={t("title")}
        description={t("description")}
        actions={
          comparison.data && (
            <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
              {t("report")}
            </Button>
          )
        }
      />
      {named && <Chosen onChoose={() => setChoosing(true)} />}
      {named ? (
        <Loaded query={comparison}>{(data) => <Results key={JSON.stringify(params)} comparison={data} />}</Loaded>
      ) : (
        <Invitation onChoose={() => setChoosing(true)} />
      )}
      {choosing && <Chooser onClose={() => setChoosing(false)} />}
    </Page>
  );
}

function Invitation({ onChoose }: { onChoose: () => void }) {
  const { t } = useTranslation(["compare", "runs"]);
  const [, change] = usePlace();
  return (
    <Panel flush>
      <Loaded query={api.useQuery("get", "/api/v1/runs/facets")}>
        {({ labels }) =>
          labels.length === 0 ? (
            <Empty icon={ChartNoAxesColumn} title={t("empty.noRuns")} description={t("empty.noRunsHint")}>
              <LinkButton variant="primary" to="/runs/new">
                {t("runs:newRun")}
              </LinkButton>
            </Empty>
          ) : (
            <Empty icon={ChartNoAxesColumn} title={t("empty.nothing")} description={t("empty.nothingHint")}>
              <Button variant="primary" icon={ListChecks} onClick={onChoose}>
                {t("choose.title")}
              </Button>
              {labels.length <= mostLabels && (
                <Button onClick={() => change({ label: labels })}>{t("empty.all")}</Button>
              )}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
