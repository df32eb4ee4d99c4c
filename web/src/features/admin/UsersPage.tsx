import { keepPreviousData } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { Ban, CircleCheck, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { Account } from "@/api/schema";
import { useAccount } from "@/api/session";
import { useFormat } from "@/i18n/format";
import { Badge, Status } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { DataTable } from "@/ui/DataTable";
import { Row } from "@/ui/Layout";
import { Pager } from "@/ui/Pager";
import { Panel } from "@/ui/Panel";
import { SearchInput } from "@/ui/SearchInput";
import { Empty, Loaded } from "@/ui/States";
import { Time } from "@/ui/Time";
import { UserActions } from "./UserActions";
import { NewUserDialog } from "./UserDialogs";

const route = getRouteApi("/app/admin/users");
const pageSize = 50;

export default function UsersPage() {
  const { t } = useTranslation("admin");
  const [{ q, page = 1 }, navigate] = [route.useSearch(), route.useNavigate()];
  const [adding, setAdding] = useState(false);
  const list = api.useQuery(
    "get",
    "/api/v1/accounts",
    { params: { query: { search: q, limit: pageSize, offset: (page - 1) * pageSize } } },
    { placeholderData: keepPreviousData },
  );
  const total = list.data?.total ?? 0;
  return (
    <>
      <Row spread>
        <SearchInput
          label={t("users.search")}
          value={q ?? ""}
          onChange={(text) => void navigate({ search: { q: text || undefined }, replace: true })}
        />
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          {t("users.add")}
        </Button>
      </Row>
      <Panel
        flush
        footer={
          total > 0 && (
            <Pager
              page={page}
              size={pageSize}
              total={total}
              onChange={(next) => void navigate({ search: { q, page: next } })}
            />
          )
        }
      >
        <Loaded query={list}>{({ accounts }) => <UserTable accounts={accounts} />}</Loaded>
      </Panel>
      {adding && <NewUserDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function UserTable({ accounts }: { accounts: Account[] }) {
  const { t } = useTranslation(["admin", "common", "settings", "auth"]);
  const format = useFormat();
  const me = useAccount();
  return (
    <DataTable
      caption={t("tabs.users")}
      rows={accounts}
      rowKey={({ id }) => id}
      empty={<Empty icon={SearchX} title={t("users.noMatch")} />}
      columns={[
        {
          header: t("auth:name"),
          kind: "title",
          cell: ({ id, name }) => (
            <Row>
              <bdi className="truncate">{name}</bdi>
              {id === me?.id && <Badge>{t("users.you")}</Badge>}
            </Row>
          ),
        },
        {
          header: t("users.role"),
          cell: ({ role }) => (
            <Badge tone={role === "admin" ? "accent" : "neutral"}>{t(`settings:roles.${role}`)}</Badge>
          ),
        },
        {
          header: t("users.state"),
          cell: ({ disabled }) => (
            <Status tone={disabled ? "neutral" : "good"} icon={disabled ? Ban : CircleCheck}>
              {t(disabled ? "users.disabled" : "users.enabled")}
            </Status>
          ),
        },
        {
          header: t("users.signedIn"),
          kind: "number",
          cell: ({ signed_in_at: at }) => (at ? <Time value={at} /> : t("common:never")),
        },
        { header: t("users.created"), kind: "number", cell: ({ created_at }) => format.date(created_at) },
        { header: t("common:actions"), kind: "actions", cell: (account) => <UserActions account={account} /> },
      ]}
    />
  );
}
