const BATCH = 1024;

/**
 * Text that grows by small pieces. With `+=`, each would cost some 50 bytes more until the end, and a long chain of them
 * makes every garbage collection slower.
 */
export class Pieces {
  private joined = "";
  private latest: string[] = [];

  add(piece: string): void {
    if (this.latest.push(piece) >= BATCH) this.joined += this.latest.splice(0).join("");
  }

  /** All the text, after which it is empty. */
  take(): string {
    const { joined, latest } = this;
    if (latest.length > 0) this.latest = [];
    this.joined = "";
    return joined + (latest.length > 1 ? latest.join("") : (latest[0] ?? ""));
  }
}
