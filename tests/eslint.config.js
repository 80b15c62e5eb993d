// Lints the dashboard and the tests, and holds the dashboard's dependency rules. Run from the repository's root.
import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

const outside = ['**/agent/**', '**/server/**', '**/storage/**'];
const react = ['react', 'react-dom', 'react-dom/*', '@tanstack/react-*'];
const forbid = (folder, group) => ({
  files: [`dashboard/${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group: [...outside, ...group] }] }] },
});

export default typescript.config(
  { ignores: ['build/**', '**/node_modules/**', '**/dist/**'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { files: ['dashboard/**'], ...reactHooks.configs['recommended-latest'] },
  { files: ['dashboard/**'], rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' } },
  forbid('client', [...react, '**/timeline/**', '**/views/**']),
  forbid('timeline', [...react, '**/views/**']),
  forbid('views', []),
);
