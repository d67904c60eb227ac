import { unpackZstd } from "../../sources/bytes/zstd.js";

export const MAX_BODY_BYTES = 64 * 2 ** 20;

/** A whole body without its content encoding. Nothing if it is not so encoded, or unpacks to more than the limit. */
export function decodeBody(bytes: Buffer, encodings: string | undefined): Buffer | undefined {
  try {
    return encodingsIn(encodings).reduceRight(decodeOnce, bytes);
  } catch {
    return undefined;
  }
}

export function encodingsIn(header: string | undefined): string[] {
  return (header?.toLowerCase().match(/[\w-]+/g) ?? []).filter((encoding) => encoding !== "identity");
}

function decodeOnce(bytes: Buffer, encoding: string): Buffer {
  if (encoding === "zstd") return unpackZstd(bytes, MAX_BODY_BYTES);
  const zlib = process.getBuiltinModule("node:zlib");
  const limit = { maxOutputLength: MAX_BODY_BYTES };
  if (encoding === "br") return zlib.brotliDecompressSync(bytes, limit);
  return zlib.unzipSync(bytes, { ...limit, finishFlush: zlib.constants.Z_SYNC_FLUSH });
}
