import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { oneLine } from "../text/sanitize.js";

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="5.5" fill="none" stroke="#d9611e" stroke-width="4"/></svg>',
);

/** As scripts/build-page.js marks each. */
const GRAMMAR = /\/\*grammar (\w+)\*\/.*?\/\*end of grammar\*\//gs;

export interface PageDocument {
  /** The content security policy, which lets only the page's own script and styles run. */
  policy: string;
  /** An export's data goes between the two. */
  opening: string;
  closing: string;
}

/**
 * The built page as one HTML document, with these grammars or else all. Only a served page may make requests, and only
 * to its server.
 */
export function pageDocument(title: string, use: "served" | "exported", grammars?: Set<string>): PageDocument {
  const { resolve } = createRequire(import.meta.url);
  const script = readFileSync(resolve("#page.js"), "utf8").replace(GRAMMAR, (code, name) =>
    !grammars || grammars.has(name) ? code : "",
  );
  const styles = readFileSync(resolve("#page.css"), "utf8");
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(styles)}`,
    "img-src data:",
    `connect-src ${use === "served" ? "'self'" : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
  const opening = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${oneLine(title).replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${styles}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="app"></div>
`;
  return { policy, opening, closing: `<script>${script}</script>\n</body>\n</html>\n` };
}

function hashOf(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}
