import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["uplot/"] },
  js.configs.recommended,
  {
    files: ["report.js", "charts.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, uPlot: "readonly" } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "outerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
