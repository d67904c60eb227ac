import { createRequire } from "node:module";

/** Throws if the data is damaged, or unpacks to more than `maxBytes`. */
export function unpackZstd(packed: Buffer, maxBytes: number): Buffer {
  // Loaded only now, since every command imports this file and few meet zstd.
  const { Decompress } = createRequire(import.meta.url)("fzstd") as typeof import("fzstd");
  const chunks: Buffer[] = [];
  let size = 0;
  new Decompress((chunk) => {
    size += chunk.length;
    if (size > maxBytes) throw new Error("it is too large");
    chunks.push(Buffer.from(chunk));
  }).push(packed, true);
  return Buffer.concat(chunks);
}
