// The standard AWS variables.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { causeOf } from "../../sources/errors.js";
import { DestinationError } from "./destination.js";

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface AwsSettings {
  region: string;
  /** For a server that is not Amazon's own. */
  endpoint?: URL;
  certificates?: Buffer;
}

/** Each names a source of keys that only Amazon's own tools can follow. */
const INDIRECT = [
  "AWS_PROFILE",
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];

export function awsSettings(env = process.env): AwsSettings {
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";
  if (!isRegion(region)) throw new DestinationError(`${region} is no region's name. Check AWS_REGION.`);
  const variable = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"].find((name) => env[name]);
  const endpoint = (variable && URL.parse(env[variable] ?? "")) || undefined;
  if (variable && !/^https?:$/.test(endpoint?.protocol ?? ""))
    throw new DestinationError(`${variable} must be an address that starts with https:// or http://`);
  try {
    return { region, endpoint, certificates: env.AWS_CA_BUNDLE ? readFileSync(env.AWS_CA_BUNDLE) : undefined };
  } catch (error) {
    throw new DestinationError(`cannot read AWS_CA_BUNDLE: ${causeOf(error as NodeJS.ErrnoException)}`);
  }
}

export const isRegion = (text: string) => /^[\w-]+$/.test(text);

export function awsCredentials(env = process.env): Credentials {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: token } = env;
  if (accessKeyId && secretAccessKey)
    return { accessKeyId: accessKeyId.trim(), secretAccessKey: secretAccessKey.trim(), sessionToken: token?.trim() };
  const source = INDIRECT.find((name) => env[name]);
  if (!source)
    throw new DestinationError("a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or else AWS_PROFILE");
  const words = ["configure", "export-credentials", "--format", "process"];
  const { error, status, stdout, stderr } = spawnSync("aws", words, { env, encoding: "utf8" });
  if (error)
    throw new DestinationError(
      `${source} needs the aws command. Install it, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
    );
  if (status !== 0) throw new DestinationError(`aws gave no keys for ${source}: ${stderr.trim()}`);
  const keys: { AccessKeyId: string; SecretAccessKey: string; SessionToken?: string } = JSON.parse(stdout);
  return { accessKeyId: keys.AccessKeyId, secretAccessKey: keys.SecretAccessKey, sessionToken: keys.SessionToken };
}
