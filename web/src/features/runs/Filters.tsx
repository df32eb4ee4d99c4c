import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useAccount } from "@/api/session";
import { Button } from "@/ui/Button";
import { Select } from "@/ui/Field";
import { Row } from "@/ui/Layout";
import { SearchInput } from "@/ui/SearchInput";
import styles from "./Filters.module.css";
import { isFiltered, type RunSearch, statusNames } from "./search";

interface Props {
  search: RunSearch;
  onChange: (changes: RunSearch) => void;
  onClear: () => void;
}

export function Filters({ search, onChange, onClear }: Props) {
  const { t } = useTranslation(["runs", "common"]);
  const account = useAccount();
  const admin = account?.role === "admin";
  const facets = api.useQuery("get", "/api/v1/runs/facets", { params: { query: { deleted: search.deleted } } }).data;
  const accounts = api.useQuery(
    "get",
    "/api/v1/accounts",
    { params: { query: { limit: 500 } } },
    { enabled: admin },
  ).data;

  function filter(key: "status" | "scenario" | "label" | "owner", options: [value: string, label: string][]) {
    const value = search[key];
    const listed = !value || options.some(([option]) => option === value);
    return (
      <Select
        aria-label={t(`columns.${key}`)}
        className={styles.filter}
        data-set={Boolean(value)}
        value={value ?? ""}
        onChange={(event) => onChange({ [key]: event.target.value || undefined })}
      >
        <option value="">{t(`filters.${key}`)}</option>
        {!listed && <option value={value}>{value}</option>}
        {options.map(([option, label]) => (
          <option key={option} value={option}>
            {label}
          </option>
        ))}
      </Select>
    );
  }
  const plain = (values: string[] = []) => values.map((value): [string, string] => [value, value]);

  return (
    <Row>
      <SearchInput
        label={t("filters.search")}
        value={search.q ?? ""}
        onChange={(q) => onChange({ q: q || undefined })}
      />
      {filter(
        "status",
        statusNames.map((name) => [name, t(`common:status.${name}`)]),
      )}
      {filter("scenario", plain(facets?.scenarios))}
      {filter("label", plain(facets?.labels))}
      {admin &&
        filter("owner", [
          ["command-line", t("commandLine")],
          ...(accounts?.accounts ?? []).map(({ id, name }): [string, string] => [id, name]),
        ])}
      {isFiltered(search) && (
        <Button variant="ghost" icon={X} onClick={onClear}>
          {t("filters.clear")}
        </Button>
      )}
    </Row>
  );
}
