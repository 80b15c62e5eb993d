// Builds the dashboard. `npm run dev` serves it from source, in front of the server at FRAMESCOPE_SERVER.
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

const server = process.env.FRAMESCOPE_SERVER ?? 'http://127.0.0.1:7411';
// The server turns away any Host or Origin but its own.
const proxy = { target: server, ws: true, changeOrigin: true, headers: { origin: server } };

export default defineConfig({
  plugins: [react()],
  // The server's content security policy may not allow data: URLs.
  build: { target: 'es2022', assetsInlineLimit: 0, reportCompressedSize: false },
  server: { proxy: { '/api': proxy, '/healthz': proxy } },
});
