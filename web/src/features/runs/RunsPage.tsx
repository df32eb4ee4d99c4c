import { keepPreviousData } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { List, Plus, SearchX, Trash2 } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { Button, LinkButton } from "@/ui/Button";
import { Page } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { Panel } from "@/ui/Panel";
import { Empty, Loaded } from "@/ui/States";
import { BatchSummary } from "./BatchSummary";
import { BulkBar } from "./BulkBar";
import { Filters } from "./Filters";
import { pollRuns } from "./polling";
import { RunsHeader } from "./RunsHeader";
import { RunTable } from "./RunTable";
import { isFiltered, pageSize, queryOf, type RunSearch } from "./search";

const route = getRouteApi("/app/runs");

export default function RunsPage() {
  const { t } = useTranslation("runs");
  const [search, navigate] = [route.useSearch(), route.useNavigate()];
  const [selected, setSelected] = useState<ReadonlySet<string>>(new Set());
  const list = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: queryOf(search) } },
    { placeholderData: keepPreviousData, refetchInterval: pollRuns },
  );

  function change(changes: RunSearch) {
    setSelected(new Set());
    // Typing leaves one entry in the history, not one for each pause.
    const replace = Boolean(changes.q && search.q);
    void navigate({
      search: (now) => ({ ...now, page: undefined, ...changes }),
      replace,
      resetScroll: "page" in changes,
    });
  }

  const clear = () => void navigate({ search: { deleted: search.deleted } });
  const total = list.data?.total ?? 0;
  const chosen = list.data?.runs.filter((run) => selected.has(run.run_id)) ?? [];

  return (
    <Page>
      <RunsHeader />
      {search.batch && !search.deleted && <BatchSummary id={search.batch} />}
      <Filters search={search} onChange={change} onClear={clear} />
      <Panel
        flush
        footer={
          total > 0 && (
            <Pager
              page={search.page ?? 1}
              size={pageSize}
              total={total}
              onChange={(page) => change({ page: page > 1 ? page : undefined })}
            />
          )
        }
      >
        <Loaded query={list}>
          {({ runs }) => (
            <RunTable
              runs={runs}
              sort={{ key: search.sort ?? "start", descending: search.order !== "asc" }}
              onSort={({ key, descending }) => change({ sort: key, order: descending ? undefined : "asc" })}
              selection={{ keys: selected, onChange: setSelected, label: (run) => t("select", { id: run.run_id }) }}
              empty={<NoRuns search={search} onClear={clear} />}
            />
          )}
        </Loaded>
      </Panel>
      {chosen.length > 0 && <BulkBar runs={chosen} onClear={() => setSelected(new Set())} />}
    </Page>
  );
}

function NoRuns({ search, onClear }: { search: RunSearch; onClear: () => void }) {
  const { t } = useTranslation("runs");
  if (isFiltered(search) || search.page) {
    return (
      <Empty icon={SearchX} title={t("empty.noMatch")}>
        <Button onClick={onClear}>{t("filters.clear")}</Button>
      </Empty>
    );
  }
  if (search.deleted) return <Empty icon={Trash2} title={t("empty.noDeleted")} description={t("empty.aboutDeleted")} />;
  return (
    <Empty icon={List} title={t("empty.none")} description={t("empty.aboutRuns")}>
      <LinkButton to="/runs/new" icon={Plus}>
        {t("newRun")}
      </LinkButton>
    </Empty>
  );
}
