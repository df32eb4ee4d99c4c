import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "bin/", "dist/", "internal/console/dist/", "web/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
];
