import { fstatSync } from "node:fs";
import { sizeLimit } from "../../storage/heap.js";
import { ExplainedError } from "../../text/explained-error.js";

/** All of standard input, which holds a model's reply, a task for one, or a query. */
export async function readStandardInput(what: "reply" | "task" | "query"): Promise<Buffer> {
  if (fstatSync(0).isDirectory())
    throw new ExplainedError(`standard input is a folder. Give it the text of a ${what}.`);
  const limit = sizeLimit(32);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit.bytes)
      throw new ExplainedError(`the ${what} is over ${limit.text}, so nothing was run. Split it up.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
