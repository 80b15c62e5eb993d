// Lints the TypeScript, and holds its dependency rules. Run from the repository's root.
import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

const outside = ['**/agent/**', '**/server/**', '**/storage/**'];
const react = ['react', 'react-dom', 'react-dom/*', '@tanstack/react-*', 'wouter'];
const restrict = (files, group) => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group }] }] },
});
const forbid = (folder, group) => restrict(`dashboard/${folder}/**`, [...outside, ...group]);
// What records a page must not pull in the capture chunk, another API's adapter, or an engine.
const forbidInAgent = (folder, group) =>
  restrict(`agent/web/${folder}/**`, [
    '**/dashboard/**',
    '../capture/*',
    '!../capture/host',
    '/three',
    ...group.map((other) => `../${other}/*`),
  ]);

export default typescript.config(
  { ignores: ['build/**', '**/node_modules/**', '**/dist/**', '**/*.generated.ts'] },
  js.configs.recommended,
  typescript.configs.recommended,
  // As for TypeScript: a misspelt global fails the test that opens the page.
  { files: ['tests/agent/web/pages/**'], rules: { 'no-undef': 'off' } },
  { files: ['dashboard/**'], ...reactHooks.configs['recommended-latest'] },
  {
    files: ['dashboard/**', 'agent/web/**'],
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  forbid('client', [...react, '**/replay/**', '**/timeline/**', '**/views/**']),
  forbid('replay', [...react, '**/timeline/**', '**/views/**']),
  forbid('timeline', [...react, '**/replay/**', '**/views/**']),
  forbid('views', []),
  forbidInAgent('{core,wire}', ['webgl', 'webgpu', 'three', 'entries']),
  forbidInAgent('webgl', ['webgpu', 'three', 'wire', 'entries']),
  forbidInAgent('webgpu', ['webgl', 'three', 'wire', 'entries']),
  forbidInAgent('three', ['wire', 'entries']),
  forbidInAgent('entries', []),
);
