#!/usr/bin/env node
// Picks the smallest of the command's bundles that has the subcommand. scripts/build.js makes them.
const subcommand = process.argv[2] ?? "";
const bundle = subcommand === "show" ? "show" : ["list", "search", "stats"].includes(subcommand) ? "library" : "all";
require(`./cli-${bundle}.cjs`);
