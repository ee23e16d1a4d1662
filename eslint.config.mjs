import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Each runtime's own modules stay in the folders that run there. `.dependency-cruiser.cjs` orders the folders. */
const forbid = (files, ...group) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message: 'This folder does not run there.' }] }] },
});

export default tseslint.config(
  { ignores: ['dist', '.vscode-test', 'test-results', 'test/fixtures'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node } },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  { files: ['webview/**', 'test/**', 'examples/*/page/**'], languageOptions: { globals: { ...globals.browser } } },
  forbid(['src/core/**', 'src/probes/**', 'webview/**'], 'vscode', 'node:*'),
  forbid(['src/backend/**', 'src/cli/**', 'src/protocol/**'], 'vscode'),
);
