import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import globals from "globals";
import tseslint from "typescript-eslint";

const words = "/\\p{L}{2}/u";
const spoken = "/^(alt|aria-label|title|label|placeholder|hint|description|action|caption)$/";
const translate = "Text belongs in the feature's locale files.";

export default tseslint.config(
  { ignores: ["src/api/schema.d.ts", "test-results/"] },
  js.configs.recommended,
  tseslint.configs.strict,
  { files: ["public/**"], languageOptions: { globals: globals.browser } },
  { files: ["scripts/**", "*.config.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/**"],
    plugins: { "react-hooks": reactHooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      eqeqeq: ["error", "smart"],
      "no-restricted-syntax": [
        "error",
        { selector: `JSXText[value=${words}]`, message: translate },
        { selector: `JSXAttribute[name.name=${spoken}] > Literal[value=${words}]`, message: translate },
        {
          selector: `:matches(JSXElement, JSXFragment) > JSXExpressionContainer > Literal[value=${words}]`,
          message: translate,
        },
        {
          selector: `:matches(JSXElement, JSXFragment) > JSXExpressionContainer > :matches(ConditionalExpression, LogicalExpression) > Literal[value=${words}]`,
          message: translate,
        },
        {
          selector:
            "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name=/^(inner|outer)HTML$/]",
          message: "Text from models and users is only ever text.",
        },
      ],
    },
  },
);
