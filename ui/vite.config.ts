import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

// In dev mode the page comes from Vite and the rest from the server named here.
const server = process.env.AUTOSTEER_SERVER;
const toServer = { target: server, changeOrigin: true, ws: true, headers: { origin: `${server}` } };

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../autosteer/server/static",
    emptyOutDir: true,
    target: ["safari16", "chrome110"],
    assetsInlineLimit: 0, // the content security policy refuses data: fonts
    reportCompressedSize: false,
    rollupOptions: {
      // The virtual list's misplaced comments are harmless, and would bury real warnings.
      onwarn: (warning, warn) => warning.code === "INVALID_ANNOTATION" || warn(warning),
    },
  },
  server: {
    host: "127.0.0.1",
    proxy: server ? { "^/api/": toServer, "^/ws/": toServer, "^/link$": toServer } : undefined,
  },
  test: { include: ["src/**/*.test.{ts,tsx}"], coverage: { include: ["src"] } },
});
