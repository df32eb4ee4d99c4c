import errors from "@/api/locales/zh";
import app from "@/app/locales/zh";
import auth from "@/features/auth/locales/zh";
import common from "@/ui/locales/zh";
import type en from "./en";
import type { Translation } from "./translation";

export default {
  app,
  auth,
  common,
  errors,
} satisfies Translation<typeof en>;
