// Installs Trino and SeaweedFS from conda-forge. They take 2 GB, so only these tests ask for them.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL("../../node_modules/.cache/cluster", import.meta.url));

export const WEED = join(folder, "bin/weed");
export const JAVA = join(folder, "bin/java");
export const TRINO = join(folder, "opt/trino-server");

if (![WEED, JAVA, TRINO].every(existsSync)) {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  try {
    execFileSync("micromamba", ["create", "--yes", "--prefix", folder, ...channel, "trino-server=434", "seaweedfs"], {
      stdio: "inherit",
    });
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    console.error("These tests need micromamba, which installs Trino and SeaweedFS: https://mamba.readthedocs.io");
    process.exit(1);
  }
}
