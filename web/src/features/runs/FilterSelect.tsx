import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useIsAdmin } from "@/api/session";
import { Select } from "@/ui/Field";
import styles from "./Filters.module.css";

export type Options = [value: string, label: string][];

interface Bound {
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

/** A filter that stands out while it is set. It also shows a value from the URL that is no option. */
export function FilterSelect(props: Bound & { label: string; any: string; options: Options }) {
  const { label, any, options, value, onChange } = props;
  const listed = !value || options.some(([option]) => option === value);
  return (
    <Select
      aria-label={label}
      className={styles.filter}
      data-set={Boolean(value)}
      value={value ?? ""}
      onChange={(event) => onChange(event.target.value || undefined)}
    >
      <option value="">{any}</option>
      {!listed && <option value={value}>{value}</option>}
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </Select>
  );
}

/** Only administrators see more than one owner's runs. */
export function OwnerFilter(bound: Bound) {
  const { t } = useTranslation("runs");
  const admin = useIsAdmin();
  const { data } = api.useQuery("get", "/api/v1/accounts", { params: { query: { limit: 500 } } }, { enabled: admin });
  const options: Options = [["command-line", t("commandLine")]];
  for (const { id, name } of data?.accounts ?? []) options.push([id, name]);
  return admin && <FilterSelect {...bound} label={t("columns.owner")} any={t("filters.owner")} options={options} />;
}
