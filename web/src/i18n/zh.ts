import errors from "@/api/locales/zh";
import app from "@/app/locales/zh";
import admin from "@/features/admin/locales/zh";
import auth from "@/features/auth/locales/zh";
import catalog from "@/features/catalog/locales/zh";
import compare from "@/features/compare/locales/zh";
import credentials from "@/features/credentials/locales/zh";
import dashboard from "@/features/dashboard/locales/zh";
import launch from "@/features/launch/locales/zh";
import profiles from "@/features/profiles/locales/zh";
import run from "@/features/run/locales/zh";
import runs from "@/features/runs/locales/zh";
import settings from "@/features/settings/locales/zh";
import common from "@/ui/locales/zh";
import type en from "./en";
import type { Translation } from "./translation";

export default {
  admin,
  app,
  auth,
  catalog,
  common,
  compare,
  credentials,
  dashboard,
  errors,
  launch,
  profiles,
  run,
  runs,
  settings,
} satisfies Translation<typeof en>;
