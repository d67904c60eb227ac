// The four S3 requests that a destination needs. Amazon's own client would add 22 MB.
import { createHash } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { AwsV4Signer } from "aws4fetch";
import { type Dispatcher, request } from "undici";
import { entryOf } from "../../text/groups.js";
import { oneLine } from "../../text/sanitize.js";
import { truncate } from "../../text/truncate.js";
import { dispatcherFor } from "../http.js";
import { type AwsSettings, awsCredentials, awsSettings, type Credentials, isRegion } from "./aws-settings.js";
import { type Destination, DestinationError, type StoredFile } from "./destination.js";

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 200;
const SILENCE_MS = 30_000;
const MAX_FILE_BYTES = 2 ** 31;

const REMEDIES: Record<string, string> = {
  NoSuchBucket: "Create the bucket first.",
  AccessDenied: "A reader needs s3:ListBucket and s3:GetObject, and a push also s3:PutObject and s3:DeleteObject.",
  InvalidAccessKeyId: "Check AWS_ACCESS_KEY_ID.",
  SignatureDoesNotMatch: "Check AWS_SECRET_ACCESS_KEY.",
  RequestTimeTooSkewed: "Set this machine's clock.",
};

interface Answer {
  status: number;
  body: Buffer;
}

export function openBucket(address: string): Destination {
  const [bucket = "", ...folders] = address.slice("s3://".length).split("/");
  if (!/^[a-z\d][\w.-]*$/i.test(bucket) || folders.some((name) => name === "." || name === ".."))
    throw new DestinationError(`${address} is no bucket's address. Give s3://BUCKET or s3://BUCKET/PREFIX.`);
  return new Bucket(bucket, folders.filter(Boolean), awsSettings());
}

class Bucket implements Destination {
  readonly address: string;
  readonly identity: string;
  readonly isLocal = false;
  private readonly prefix: string;
  private readonly dispatchers = new Map<string, Dispatcher>();
  private credentials: Credentials | undefined;

  constructor(
    private readonly bucket: string,
    folders: string[],
    private readonly settings: AwsSettings,
  ) {
    this.prefix = folders.map((name) => `${name}/`).join("");
    this.address = `s3://${[bucket, ...folders].join("/")}`;
    this.identity = `${settings.endpoint ?? ""} ${this.address}`;
  }

  async list(start: string): Promise<StoredFile[]> {
    const files: StoredFile[] = [];
    const query: Record<string, string> = { "list-type": "2", prefix: this.prefix + start };
    for (;;) {
      const xml = (await this.send("list", "GET", undefined, { query })).body.toString();
      if (!xml.includes("<ListBucketResult"))
        throw new DestinationError(`${this.urlOf().origin} does not answer as S3 does. Check AWS_ENDPOINT_URL.`);
      for (const [entry] of xml.matchAll(/<Contents>.*?<\/Contents>/gs))
        files.push({ name: element(entry, "Key").slice(this.prefix.length), size: Number(element(entry, "Size")) });
      const token = element(xml, "NextContinuationToken");
      if (element(xml, "IsTruncated") !== "true") return files;
      if (!token || token === query["continuation-token"])
        throw new DestinationError(`cannot list all of ${this.address}: the server stops after ${files.length} files`);
      query["continuation-token"] = token;
    }
  }

  async read(name: string): Promise<Uint8Array | undefined> {
    const { status, body } = await this.send("read from", "GET", name, { mayBeGone: true });
    return status === 404 ? undefined : body;
  }

  async write(name: string, body: Uint8Array): Promise<void> {
    await this.send("write to", "PUT", name, { body });
  }

  async remove(name: string): Promise<void> {
    await this.send("remove a file from", "DELETE", name, { mayBeGone: true });
  }

  private urlOf(name?: string, query: Record<string, string> = {}): URL {
    const { endpoint, region } = this.settings;
    const amazon = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
    // A full stop in a host's first label would not match Amazon's certificate.
    const isHostName = !endpoint && /^[a-z\d-]+$/.test(this.bucket);
    const server = endpoint?.href.replace(/\/$/, "") ?? `https://${amazon}`;
    const top = isHostName ? `https://${this.bucket}.${amazon}` : `${server}/${this.bucket}`;
    const path = name === undefined ? "" : `/${(this.prefix + name).split("/").map(encode).join("/")}`;
    const pairs = Object.entries(query).map(([key, value]) => `${key}=${encode(value)}`);
    return new URL(top + path + (pairs.length > 0 ? `?${pairs.join("&")}` : ""));
  }

  private async send(
    action: string,
    method: "GET" | "PUT" | "DELETE",
    name: string | undefined,
    { query, body, mayBeGone }: { query?: Record<string, string>; body?: Uint8Array; mayBeGone?: boolean },
  ): Promise<Answer> {
    this.credentials ??= awsCredentials();
    const failure = (cause: string) => new DestinationError(`cannot ${action} ${this.address}: ${cause}`);
    for (let attempt = 1; ; attempt++) {
      const url = this.urlOf(name, query);
      const answer = await this.exchange(method, url, body, this.credentials).catch((error: Error) => {
        if (attempt === ATTEMPTS)
          throw failure(`no answer from ${url.origin} (${error.message || (error as NodeJS.ErrnoException).code})`);
      });
      if (answer) {
        const { status, region } = answer;
        if (status < 300 || (status === 404 && mayBeGone && !answer.body.includes("NoSuchBucket"))) return answer;
        // Amazon names the bucket's region when it is asked in another.
        const hasMoved = typeof region === "string" && isRegion(region) && region !== this.settings.region;
        if (hasMoved) this.settings.region = region;
        const mayPass = hasMoved || status >= 500 || status === 429 || status === 408;
        if (!mayPass || attempt === ATTEMPTS) throw failure(describeRefusal(answer));
      }
      await setTimeout(FIRST_PAUSE_MS * 2 ** (attempt - 1) * (0.5 + Math.random()));
    }
  }

  private async exchange(method: string, url: URL, body: Uint8Array | undefined, credentials: Credentials) {
    const { region, certificates } = this.settings;
    // The server checks the body against this, so a file that was cut on the way is refused.
    const hash = createHash("sha256")
      .update(body ?? "")
      .digest("hex");
    const unsigned = { method, url: url.href, headers: { "x-amz-content-sha256": hash } };
    const { headers } = await new AwsV4Signer({ ...unsigned, ...credentials, service: "s3", region }).sign();
    const dispatcher = entryOf(this.dispatchers, url.origin, () =>
      dispatcherFor(url, { ca: certificates }, MAX_FILE_BYTES),
    );
    const limits = { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
    const answer = await request(url, { method, headers: Object.fromEntries(headers), body, dispatcher, ...limits });
    const bytes = Buffer.from(await answer.body.arrayBuffer());
    return { status: answer.statusCode, body: bytes, region: answer.headers["x-amz-bucket-region"] };
  }
}

/** The request's signature escapes more signs than `encodeURIComponent` does. */
const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The text of the first element of this name. S3's answers are flat, so they need no parser. */
function element(xml: string, name: string): string {
  const text = new RegExp(`<${name}>([^<]*)</${name}>`).exec(xml)?.[1] ?? "";
  return text.replace(/&(?:(\w+)|#(\d{1,5}|x[\da-f]{1,5}));/gi, (whole, word, code) =>
    word ? (ENTITIES[word] ?? whole) : String.fromCodePoint(Number(`0${code}`)),
  );
}

function describeRefusal({ status, body }: Answer): string {
  const xml = body.subarray(0, 10_000).toString();
  const code = element(xml, "Code");
  const said = truncate(oneLine(code ? `${code}: ${element(xml, "Message")}` : xml), 300).replace(/\.$/, "");
  return `${said || "no reason was given"} (HTTP ${status}). ${REMEDIES[code] ?? ""}`.trimEnd();
}
