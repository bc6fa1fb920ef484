import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const PAGE_SCRIPTS = ["workers/visionq_workers/**/*.js"];

export default defineConfig([
  globalIgnores([".*/", "dist/", "**/scaffold/"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.js"], ignores: PAGE_SCRIPTS, languageOptions: { globals: globals.nodeBuiltin } },
  { files: PAGE_SCRIPTS, languageOptions: { globals: globals.browser } },
]);
