// A small S3 on loopback, with one bucket. It checks each signature and each body's hash.
import { createHash, createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const SECRET_KEY = "test-secret";
const PAGE = 2;

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("'", "&#39;");

function isSigned({ method, url, headers }, body) {
  const [, scope, signed, signature] =
    /Credential=test-key\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.authorization) ?? [];
  if (!scope) return false;
  const [path, query = ""] = url.split("?");
  const lines = signed.split(";").map((name) => `${name}:${headers[name]}`);
  const request = [method, path, query.split("&").sort().join("&"), ...lines, "", signed, sha256(body)].join("\n");
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(request)].join("\n");
  const sign = (key, part) => createHmac("sha256", key).update(part).digest();
  return [...scope.split("/"), text].reduce(sign, `AWS4${SECRET_KEY}`).toString("hex") === signature;
}

/** `intercept` may answer a request with a status, after which the bucket does not see it. */
export async function startBucket() {
  const bucket = { objects: new Map(), requests: [], intercept: async () => undefined };
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const url = new URL(request.url, "http://bucket");
    const [, name, ...parts] = decodeURIComponent(url.pathname).split("/");
    const key = parts.join("/");
    const answer = (status, content, headers) => void response.writeHead(status, headers).end(content);
    const refuse = (status, code, headers) =>
      answer(status, `<Error><Code>${code}</Code><Message>No.</Message></Error>`, headers);
    const seen = { method: request.method, key, headers: request.headers };
    bucket.requests.push(seen);

    const [status, code, headers] = (await bucket.intercept(seen)) ?? [];
    if (status) return refuse(status, code, headers);
    if (!isSigned(request, body)) return refuse(403, "SignatureDoesNotMatch");
    if (name !== "team") return refuse(404, "NoSuchBucket");
    if (request.method === "PUT") bucket.objects.set(key, body);
    if (request.method === "DELETE") bucket.objects.delete(key);
    if (request.method !== "GET") return answer(200);
    if (key) return bucket.objects.has(key) ? answer(200, bucket.objects.get(key)) : refuse(404, "NoSuchKey");

    const after = url.searchParams.get("continuation-token") ?? "";
    const keys = [...bucket.objects.keys()].filter(
      (each) => each.startsWith(url.searchParams.get("prefix")) && each > after,
    );
    const page = keys.sort().slice(0, PAGE);
    const contents = page.map(
      (each) => `<Contents><Key>${escaped(each)}</Key><Size>${bucket.objects.get(each).length}</Size></Contents>`,
    );
    const next = keys.length > PAGE ? `<NextContinuationToken>${escaped(page.at(-1))}</NextContinuationToken>` : "";
    answer(200, `<ListBucketResult><IsTruncated>${!!next}</IsTruncated>${next}${contents.join("")}</ListBucketResult>`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const AWS_ENDPOINT_URL = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(bucket, {
    env: { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID: "test-key", AWS_SECRET_ACCESS_KEY: SECRET_KEY },
  });
}
