import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { CodeBlock } from "@/ui/Code";
import { DataTable } from "@/ui/DataTable";
import { Panel } from "@/ui/Panel";
import { Loaded } from "@/ui/States";

/** What an agent is given. */
export function Sample({ name }: { name: string }) {
  const { t } = useTranslation("catalog");
  const sample = api.useQuery(
    "get",
    "/api/v1/scenarios/{scenario}/sample",
    { params: { path: { scenario: name } } },
    { staleTime: "static" },
  );
  return (
    <Loaded query={sample}>
      {({ seed, task, tools }) => (
        <>
          <Panel title={t("sample.task")} description={t("sample.taskHint", { seed })}>
            <CodeBlock text={task} />
          </Panel>
          <Panel flush title={t("sample.tools")}>
            <DataTable
              caption={t("sample.tools")}
              rows={tools}
              rowKey={(tool) => tool.name}
              columns={[
                { header: t("mutants.tool"), kind: "title", cell: (tool) => <code>{tool.name}</code> },
                { header: t("sample.does"), kind: "prose", cell: ({ description }) => description },
              ]}
            />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
