import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // Only a guard against hangs: speed is measured by `npm run bench`.
    testTimeout: 120_000,
  },
});
