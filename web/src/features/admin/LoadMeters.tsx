import { useTranslation } from "react-i18next";
import type { HostLoad } from "@/api/schema";
import { useFormat } from "@/i18n/format";
import { Meter, pressure } from "@/ui/Meter";

/** A machine's processor, memory and disks. */
export function LoadMeters({ load }: { load: HostLoad }) {
  const { t } = useTranslation("admin");
  const format = useFormat();
  const used = (label: string, total: number, free: number) => (
    <Meter
      key={label}
      label={label}
      value={total - free}
      max={total}
      tone={pressure(total - free, total)}
      text={`${format.bytes(total - free)} / ${format.bytes(total)}`}
    />
  );
  return (
    <>
      <Meter
        label={t("machine.cpu", { count: load.cores })}
        value={load.cpu_percent}
        max={100}
        text={format.percent(load.cpu_percent / 100)}
      />
      {used(t("machine.memory"), load.memory_bytes, load.memory_available_bytes)}
      {load.disks.map((disk) => used(t(`machine.disks.${disk.folder}`), disk.total_bytes, disk.free_bytes))}
    </>
  );
}
