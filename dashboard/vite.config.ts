// Builds the dashboard. `npm run dev` serves it from source, in front of the server at FRAMESCOPE_SERVER.
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const proxy = { target: process.env.FRAMESCOPE_SERVER ?? 'http://127.0.0.1:7411', ws: true };

export default defineConfig({
  // Relative, so that the page's <base> places every file under any path prefix.
  base: './',
  plugins: [react()],
  build: { target: 'es2022', reportCompressedSize: false },
  server: { proxy: { '/api': proxy, '/healthz': proxy } },
});
