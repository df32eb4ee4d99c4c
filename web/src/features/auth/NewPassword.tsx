import { type ChangeEvent, useState } from "react";
import { useTranslation } from "react-i18next";
import { Field, Input } from "@/ui/Field";

const shortest = 8;

interface Props {
  label: string;
  value: string;
  onChange: (event: ChangeEvent<HTMLInputElement>) => void;
}

/** Asks for a password twice, since there is no e-mail to reset a mistyped one. */
export function NewPassword({ label, value, onChange }: Props) {
  const { t } = useTranslation("auth");
  const [repeated, setRepeated] = useState("");
  const common = { required: true, type: "password", autoComplete: "new-password" };
  const rule = t("passwordRule", { shortest });
  return (
    <>
      <Field label={label} hint={rule}>
        <Input
          {...common}
          value={value}
          onChange={onChange}
          ref={(input) => input?.setCustomValidity([...value].length < shortest ? rule : "")}
        />
      </Field>
      <Field label={t("repeat")} error={!value.startsWith(repeated) && t("mismatch")}>
        <Input
          {...common}
          value={repeated}
          onChange={(event) => setRepeated(event.target.value)}
          ref={(input) => input?.setCustomValidity(repeated === value ? "" : t("mismatch"))}
        />
      </Field>
    </>
  );
}
