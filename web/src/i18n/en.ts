import errors from "@/api/locales/en";
import app from "@/app/locales/en";
import admin from "@/features/admin/locales/en";
import auth from "@/features/auth/locales/en";
import catalog from "@/features/catalog/locales/en";
import compare from "@/features/compare/locales/en";
import credentials from "@/features/credentials/locales/en";
import dashboard from "@/features/dashboard/locales/en";
import launch from "@/features/launch/locales/en";
import profiles from "@/features/profiles/locales/en";
import run from "@/features/run/locales/en";
import runs from "@/features/runs/locales/en";
import settings from "@/features/settings/locales/en";
import common from "@/ui/locales/en";

// Each key is a namespace for useTranslation.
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
};
