import { X } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { Button } from "@/ui/Button";
import { Row } from "@/ui/Layout";
import { SearchInput } from "@/ui/SearchInput";
import { FilterSelect, type Options, OwnerFilter } from "./FilterSelect";
import { isFiltered, type RunSearch, statusNames } from "./search";

interface Props {
  search: RunSearch;
  onChange: (changes: RunSearch) => void;
  onClear: () => void;
}

export function Filters({ search, onChange, onClear }: Props) {
  const { t } = useTranslation(["runs", "common"]);
  const facets = api.useQuery("get", "/api/v1/runs/facets", { params: { query: { deleted: search.deleted } } }).data;

  const filter = (key: "status" | "scenario" | "label", options: Options) => (
    <FilterSelect
      label={t(`columns.${key}`)}
      any={t(`filters.${key}`)}
      options={options}
      value={search[key]}
      onChange={(value) => onChange({ [key]: value })}
    />
  );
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
      <OwnerFilter value={search.owner} onChange={(owner) => onChange({ owner })} />
      {isFiltered(search) && (
        <Button variant="ghost" icon={X} onClick={onClear}>
          {t("filters.clear")}
        </Button>
      )}
    </Row>
  );
}
