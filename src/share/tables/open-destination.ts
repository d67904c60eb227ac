import { homeFolder } from "../../storage/folders.js";
import { type Destination, DestinationError } from "./destination.js";
import { Folder } from "./folder.js";

export async function openDestination(given: string): Promise<Destination> {
  const scheme = /^([a-z][a-z\d+.-]+):\/\//i.exec(given)?.[1]?.toLowerCase();
  if (scheme === "s3") return (await import("./bucket.js")).openBucket(given);
  if (scheme || !given.trim())
    throw new DestinationError(
      `${scheme ? `cannot use a ${scheme}:// address` : "the destination is empty"}. Give a folder, or s3://BUCKET/PREFIX with AWS_ENDPOINT_URL for another provider.`,
    );
  // A hook's or a CI step's quotes keep the shell from doing this.
  return new Folder(given.replace(/^~(?=[/\\]|$)/, () => homeFolder()));
}
