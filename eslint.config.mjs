import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Imports point toward `core`: each layer lists what it must not reach. */
const forbid = (files, ...group) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message: 'Imports point toward core.' }] }] },
});
const frontEnds = ['vscode', '**/extension/**', '**/cli/**', '**/webview/**'];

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
  forbid(['src/core/**'], ...frontEnds, 'node:*', '**/backend/**', '**/protocol'),
  forbid(['src/probes/**'], ...frontEnds, 'node:*', '**/core/**', '**/backend/**'),
  forbid(['src/backend/**'], ...frontEnds),
  forbid(['src/cli/**'], 'vscode', '**/extension/**', '**/webview/**'),
  forbid(['src/extension/**'], '**/cli/**', '**/webview/**'),
  forbid(['webview/**'], 'vscode', 'node:*', '**/backend/**', '**/extension/**', '**/cli/**'),
);
