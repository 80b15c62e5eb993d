// Builds the dashboard. `npm run dev` serves it from source, in front of the server at FRAMESCOPE_SERVER.
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';
import { openApiDocument } from './openapi/document';

const proxy = { target: process.env.FRAMESCOPE_SERVER ?? 'http://127.0.0.1:7411', ws: true };

const openApi: Plugin = {
  name: 'openapi',
  generateBundle() {
    const source = JSON.stringify(openApiDocument(), null, 1);
    this.emitFile({ type: 'asset', fileName: 'api/v1/openapi.json', source });
  },
};

export default defineConfig({
  // Relative, so that the page's <base> places every file under any path prefix.
  base: './',
  plugins: [react(), openApi],
  build: {
    target: 'es2022',
    reportCompressedSize: false,
    rollupOptions: {
      // Scripts import the replay engine by a name that does not change.
      input: { index: 'index.html', replay: 'replay/index.ts' },
      preserveEntrySignatures: 'allow-extension',
      output: { entryFileNames: ({ name }) => (name === 'replay' ? 'replay.js' : 'assets/[name]-[hash].js') },
    },
  },
  server: { proxy: { '/api': proxy, '/healthz': proxy, '/agent': proxy, '/demo': proxy } },
});
