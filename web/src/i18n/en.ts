import errors from "@/api/locales/en";
import app from "@/app/locales/en";
import auth from "@/features/auth/locales/en";
import common from "@/ui/locales/en";

// Each key is a namespace for useTranslation.
export default {
  app,
  auth,
  common,
  errors,
};
