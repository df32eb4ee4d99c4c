import { ChevronLeft, ChevronRight } from "lucide-react";
import { useTranslation } from "react-i18next";
import { IconButton } from "./Button";
import { Row } from "./Layout";

interface Props {
  /** Counts from 1. */
  page: number;
  size: number;
  total: number;
  onChange: (page: number) => void;
}

/** For a Panel's footer. */
export function Pager({ page, size, total, onChange }: Props) {
  const { t } = useTranslation();
  const last = Math.min(total, page * size);
  return (
    <>
      <span className="muted small numeric" aria-live="polite">
        {t("range", { first: Math.min(last, (page - 1) * size + 1), last, total })}
      </span>
      <Row gap={1}>
        <IconButton
          small
          icon={ChevronLeft}
          label={t("previousPage")}
          disabled={page <= 1}
          onClick={() => onChange(page - 1)}
        />
        <IconButton
          small
          icon={ChevronRight}
          label={t("nextPage")}
          disabled={last >= total}
          onClick={() => onChange(page + 1)}
        />
      </Row>
    </>
  );
}
