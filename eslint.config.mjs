import js from "@eslint/js";
import globals from "globals";

const forbid = (message, ...selectors) => selectors.map((selector) => ({ selector, message }));

export default [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "module", globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A replay's text must stay text.",
        })),
      ],
      "no-restricted-syntax": [
        "error",
        ...forbid("State belongs to a part, not to a module.", "Program > VariableDeclaration[kind='let']"),
        ...forbid(
          'viewer/page.py links only `import { a, b } from "./file.js";`.',
          "ImportDeclaration[specifiers.length=0]",
          "ImportDeclaration:not([source.raw=/^\"\\.\\u002F[\\w-]+\\.js\"$/])",
          "ImportSpecifier > Identifier.local:not(.imported)",
          "ImportDefaultSpecifier",
          "ImportNamespaceSpecifier",
          "ImportExpression",
        ),
        ...forbid(
          "viewer/page.py links only `export` before one function, class or const.",
          "ExportAllDeclaration",
          "ExportDefaultDeclaration",
          "ExportSpecifier",
          "ExportNamedDeclaration > VariableDeclaration:not([kind='const'][declarations.length=1])",
        ),
      ],
    },
  },
  {
    // The report's template includes it as a classic script.
    files: ["src/sokoban_ladder/reports/templates/*.js"],
    languageOptions: { sourceType: "script" },
  },
];
