import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { ArrowLeftRight, Columns2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { bodyOf, client } from "@/api/client";
import { Button, LinkButton } from "@/ui/Button";
import { Switch } from "@/ui/Choice";
import { Row } from "@/ui/Layout";
import { Notice } from "@/ui/Notice";
import { Page, PageHeader } from "@/ui/Page";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { each } from "./align";
import { Checks, Deductions, Dimensions, Totals, Truth, Usage } from "./Sections";
import type { View } from "./Versus";

const route = getRouteApi("/app/compare/runs");

async function loadSide(id: string) {
  const path = { params: { path: { run: id } } };
  const run = await bodyOf(client.GET("/api/v1/runs/{run}", path));
  if (run.score === null) return { run };
  const [{ scorecard }, { coverage }] = await Promise.all([
    bodyOf(client.GET("/api/v1/runs/{run}/scorecard", path)),
    bodyOf(client.GET("/api/v1/runs/{run}/graph", path)),
  ]);
  return { run, card: scorecard ?? undefined, coverage: coverage ?? undefined };
}

type Side = Awaited<ReturnType<typeof loadSide>>;

export default function SidesPage() {
  const { t } = useTranslation(["compare", "runs"]);
  const [{ a = "", b = "", differing }, navigate] = [route.useSearch(), route.useNavigate()];
  const named = a !== "" && b !== "";
  const query = useQuery({
    queryKey: ["sides", a, b],
    queryFn: () => Promise.all([loadSide(a), loadSide(b)]),
    enabled: named,
  });
  const label = query.data?.map(({ run }) => run.label);
  const change = (search: { a: string; b: string; differing?: true }) =>
    void navigate({ search, replace: true, resetScroll: false });
  return (
    <Page>
      <PageHeader
        title={t("sides.title")}
        description={t("sides.description")}
        parent={
          <Link to="/compare" search={{ label: label && [...new Set(label)] }}>
            {t("title")}
          </Link>
        }
        actions={
          named && (
            <Row gap={4}>
              <Switch
                label={t("sides.differing")}
                checked={differing ?? false}
                onChange={(event) => change({ a, b, differing: event.target.checked || undefined })}
              />
              <Button icon={ArrowLeftRight} onClick={() => change({ a: b, b: a, differing })}>
                {t("sides.swap")}
              </Button>
            </Row>
          )
        }
      />
      {named ? (
        <Loaded query={query}>{(sides) => <Sides sides={sides} onlyDiffering={differing ?? false} />}</Loaded>
      ) : (
        <Panel flush>
          <Empty icon={Columns2} title={t("sides.none")} description={t("sides.noneHint")}>
            <LinkButton to="/runs">{t("runs:tabs.runs")}</LinkButton>
          </Empty>
        </Panel>
      )}
    </Page>
  );
}

function Sides({ sides, onlyDiffering }: { sides: [Side, Side]; onlyDiffering: boolean }) {
  const { t } = useTranslation(["compare", "common"]);
  const [{ run: a }, { run: b }] = sides;
  const view: View = { runs: [a, b], onlyDiffering };
  const cards = each(sides, ({ card }) => card);
  const unlike = (["scenario", "scenario_version", "seed", "size"] as const).some((key) => a[key] !== b[key]);
  return (
    <>
      {unlike && <Notice tone="warn">{t("sides.unlike")}</Notice>}
      {!unlike && a.seed === null && <Notice>{t("sides.secret")}</Notice>}
      {view.runs.some((run) => run.score === null) && <Notice>{t("sides.ungraded")}</Notice>}
      {view.runs.some((run) => run.outcome === "budget_exhausted") && (
        <Notice tone="warn">{t("common:statusHint.censored")}</Notice>
      )}
      <Totals view={view} />
      <Deductions view={view} cards={cards} />
      <Dimensions view={view} cards={cards} />
      <Checks view={view} cards={cards} />
      <Truth view={view} coverages={each(sides, ({ coverage }) => coverage)} />
      <Usage view={view} />
    </>
  );
}
