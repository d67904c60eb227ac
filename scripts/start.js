import { fileURLToPath } from "node:url";
import "./setup.js";

// npm moves to the package's root, but paths and "this project" mean the folder the user is in.
process.chdir(process.env.INIT_CWD ?? process.cwd());

if (process.argv.length === 2) {
  console.error(
    "This session is made up. For more: npm start -- explain --example. For your own: npm start -- show latest\n",
  );
  process.argv.push("show", fileURLToPath(new URL("../examples/session.jsonl", import.meta.url)));
}
await import("../dist/toolreel.cjs");
