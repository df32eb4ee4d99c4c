import { useMutation } from "@tanstack/react-query";
import { useRouter } from "@tanstack/react-router";
import { useTranslation } from "react-i18next";
import { client, queryClient } from "@/api/client";
import { hasCode } from "@/api/errors";
import { submitWith, useForm } from "@/lib/useForm";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Stack } from "@/ui/Layout";
import { ErrorNotice } from "@/ui/Notice";
import { NewPassword } from "./NewPassword";

export type Way = "setup" | "signIn" | "register";

export function EntranceForm({ way, needsToken }: { way: Way; needsToken: boolean }) {
  const { t } = useTranslation("auth");
  const router = useRouter();
  const { values, bind } = useForm({ name: "", password: "", token: "" });

  const enter = useMutation({
    async mutationFn() {
      const body = { name: values.name, password: values.password };
      if (way === "setup") await client.POST("/api/v1/setup", { body: { ...body, setup_token: values.token.trim() } });
      else await client.POST(way === "signIn" ? "/api/v1/session" : "/api/v1/register", { body });
    },
    async onSettled(_, error) {
      if (error && !hasCode(error, "already_set_up")) return;
      // What is cached may be another account's. The route's guard then sends the visitor on.
      queryClient.removeQueries();
      await router.invalidate();
    },
  });

  return (
    <form onSubmit={submitWith(enter.mutate)}>
      <Stack>
        <Field label={t("name")}>
          <Input {...bind("name")} required autoFocus autoComplete="username" autoCapitalize="none" />
        </Field>
        {way === "signIn" ? (
          <Field label={t("password")}>
            <Input {...bind("password")} required type="password" autoComplete="current-password" />
          </Field>
        ) : (
          <NewPassword label={t("password")} {...bind("password")} />
        )}
        {way === "setup" && needsToken && (
          <Field label={t("setup.token")} hint={t("setup.tokenHint")}>
            <Input {...bind("token")} required type="password" />
          </Field>
        )}
        <ErrorNotice error={enter.error} />
        <Button type="submit" variant="primary" busy={enter.isPending}>
          {t(`${way}.action`)}
        </Button>
      </Stack>
    </form>
  );
}
