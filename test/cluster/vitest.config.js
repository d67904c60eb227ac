import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.js";

export default defineConfig({ test: { ...common, include: ["test/cluster/*.test.ts"], testTimeout: 900_000 } });
