import type { ServerResponse } from "node:http";
import { type Headers, headerOf } from "../agents/recording/exchange.js";
import { apiError } from "./api-error.js";
import type { TappedExchange } from "./recorder/tap.js";

/** Recordings hold this text, and a replay looks for it. */
export const CLIENT_HUNG_UP = "the client hung up";

/** Gives a response to the client, and then a copy to the recording. */
export class Relay {
  private unsent = Number.POSITIVE_INFINITY;
  /** With a known length, the last byte is what tells the client that the response has ended. */
  private lastByte: Buffer | undefined;
  private isOver = false;

  constructor(
    readonly response: ServerResponse,
    private readonly copy: TappedExchange | undefined,
  ) {
    response.sendDate = false;
    response.on("close", () => this.cut(CLIENT_HUNG_UP));
  }

  head(status: number, message: string | undefined, headers: Headers): void {
    this.unsent = Number(headerOf(headers, "content-length") ?? Number.POSITIVE_INFINITY);
    this.response.writeHead(status, message, headers.flat()).flushHeaders();
    this.copy?.respond(status, headers);
  }

  /** False if the client is behind, until its response drains. */
  write(bytes: Buffer): boolean {
    this.unsent -= bytes.length;
    const isLast = this.unsent === 0;
    if (isLast) this.lastByte = bytes.subarray(-1);
    const keepsUp = this.response.write(isLast ? bytes.subarray(0, -1) : bytes);
    this.copy?.chunk(bytes);
    return keepsUp;
  }

  /** The client learns of the end only once it is recorded, so that no finished exchange can be lost. */
  async end(trailers: Headers = []): Promise<void> {
    if (this.isOver) return;
    this.isOver = true;
    await this.copy?.end();
    if (trailers.length > 0) this.response.addTrailers(trailers);
    this.response.end(this.lastByte);
  }

  /** Passes on what has been written, and then breaks the connection, as the server did. */
  cut(why: string): void {
    if (this.isOver) return;
    this.isOver = true;
    void this.copy?.end(why);
    this.response.socket?.destroySoon();
  }

  fail(status: number, cause: string, more: Headers = []): void {
    if (this.isOver) return;
    const { headers, body } = apiError(this.response.req.url ?? "", status, cause);
    this.head(status, undefined, [...headers, ...more]);
    this.write(body);
    void this.end();
  }
}
