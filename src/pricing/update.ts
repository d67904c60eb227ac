import type { MatchLogic } from "@pydantic/genai-prices";
import { EnvHttpProxyAgent, fetch } from "undici";
import { z } from "zod";
import { writePrivateFile } from "../storage/private-file.js";
import { proxyAgentOptions } from "../storage/proxy-variables.js";
import { ExplainedError } from "../text/explained-error.js";
import { oneLine } from "../text/sanitize.js";
import { type DownloadedTable, downloadPath, packageVersion, pricePackage } from "./listed-prices.js";
import { clockTime, type ListedProvider } from "./price-table.js";

/** Many times the size of the table. */
const MAX_MEGABYTES = 16;
const TIME_LIMIT_MS = 30_000;

const isRegex = (source: string) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
};
const match: z.ZodType<MatchLogic> = z.lazy(() =>
  z.union([
    z.object({ or: z.array(match) }),
    z.object({ and: z.array(match) }),
    z.object({ equals: z.string() }),
    z.object({ starts_with: z.string() }),
    z.object({ ends_with: z.string() }),
    z.object({ contains: z.string() }),
    z.object({ regex: z.string().refine(isRegex) }),
  ]),
);
const amount = z.number().nonnegative();
const tiered = z.object({ base: amount, tiers: z.array(z.object({ start: amount, price: amount })) });
const prices = z.record(
  z.string(),
  z
    .union([amount, tiered])
    .nullish()
    .transform((price) => price ?? undefined),
);
const clock = z.string().refine((text) => !Number.isNaN(clockTime(text)));
const constraint = z.union([z.object({ start_date: z.iso.date() }), z.object({ start_time: clock, end_time: clock })]);
const conditional = z.object({ constraint: constraint.nullish(), prices });
const model = z.object({
  match,
  context_window: amount.nullish(),
  prices: z.union([z.array(conditional), prices]),
  price_variants: z.array(conditional.extend({ when: z.record(z.string(), z.string()) })).nullish(),
});
const table = z.array(z.object({ id: z.string(), model_match: match.nullish(), models: z.array(model) }));

/** Fetches the price package's published table. It replaces the last one only once it is whole and valid. */
export async function updatePrices(env: NodeJS.ProcessEnv = process.env): Promise<{ models: number; path: string }> {
  const path = downloadPath(env);
  let address = "TOOLREEL_PRICES_URL";
  try {
    const url = new URL(env.TOOLREEL_PRICES_URL || pricePackage().REMOTE_DATA_JSON_URL);
    address = url.origin + url.pathname;
    const providers = providersIn(await download(url, env));
    const models = providers.reduce((sum, provider) => sum + provider.models.length, 0);
    if (models === 0) throw new Error("it lists no model");
    writePrivateFile(path, JSON.stringify({ over: packageVersion(), providers } satisfies DownloadedTable));
    return { models, path };
  } catch (error) {
    const { message, cause } = error as Error;
    const why = oneLine((cause instanceof Error && cause.message) || message);
    throw new ExplainedError(`cannot update the prices from ${address}: ${why}. The prices in use are unchanged.`);
  }
}

async function download(url: URL, env: NodeJS.ProcessEnv): Promise<string> {
  if (!/^https?:$/.test(url.protocol)) throw new Error("the address must start with https:// or http://");
  if (url.username || url.password) throw new Error("the address must hold no password");
  const dispatcher = new EnvHttpProxyAgent(proxyAgentOptions(env));
  try {
    const response = await fetch(url, { dispatcher, signal: AbortSignal.timeout(TIME_LIMIT_MS) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of response.body ?? []) {
      size += piece.length;
      if (size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`);
      pieces.push(piece);
    }
    return new TextDecoder().decode(Buffer.concat(pieces));
  } finally {
    await dispatcher.destroy();
  }
}

function providersIn(text: string): ListedProvider[] {
  let document: unknown;
  try {
    document = JSON.parse(text);
  } catch {
    throw new Error("it is not JSON");
  }
  const { data, error } = table.safeParse(document);
  if (data) return data;
  const place = error.issues[0]?.path.join(".");
  throw new Error(`it is not a table of prices${place ? ` (at ${place})` : ""}`);
}
