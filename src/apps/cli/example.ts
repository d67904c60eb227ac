// `--example` runs a command on a made-up week, laid out in a temporary folder.
import { realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { makeTemporaryFolder } from "../../storage/temporary-folder.js";
import { note } from "./output.js";
import { example } from "./session-source.js";

interface Week {
  writeWeek(folder: string): { root: string; project: string };
}

export async function enterExample(command: Command): Promise<void> {
  const { writeWeek }: Week = await import(pathToFileURL(createRequire(import.meta.url).resolve("#example")).href);
  const folder = realpathSync(makeTemporaryFolder("example"));
  const here = process.cwd();
  process.once("exit", () => {
    process.chdir(resolve(folder, ".."));
    rmSync(folder, { recursive: true, force: true });
  });
  const { root, project } = writeWeek(folder);

  // The user's own index stays as it is.
  process.env.TOOLREEL_HOME = resolve(folder, "toolreel");
  command.setOptionValue("root", [root]);
  const { out } = command.opts<{ out?: string }>();
  if (out && out !== "-") command.setOptionValue("out", resolve(here, out));
  process.chdir(project);
  example.isOn = true;
  note("these sessions are made up");
}
