import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const CHUNK_BYTES = 2 ** 20;
/** A large buffer starts 16 bytes into a page, where AMD processors copy five times slower. This moves it clear. */
const PAGE_OFFSET = 2032;
const SAMPLE_BYTES = 256;

/** Reading into fresh memory costs a page fault every 4 KB, which for thousands of small logs is half the work. */
const spareMemory: Buffer[] = [];

/**
 * A position in a regular file that may grow or be replaced. It reads synchronously, which costs the least CPU, and
 * holds no descriptor between reads, so that a session can follow any number of subagents.
 */
export class FileCursor {
  private offset = 0;
  private inode: number | undefined;
  /** The first and the latest bytes read. If they change, the file was rewritten. */
  private sample: Buffer = Buffer.alloc(0);

  constructor(
    private readonly path: string,
    private readonly chunkBytes = CHUNK_BYTES,
  ) {}

  /** Everything up to the present end. Each chunk is valid only until the next. */
  *readOn(): Generator<Buffer> {
    const fd = openSync(this.path, "r");
    const memory = spareMemory.pop() ?? Buffer.allocUnsafeSlow(PAGE_OFFSET + CHUNK_BYTES);
    try {
      const { ino, size } = fstatSync(fd);
      this.inode = ino;
      if (size <= this.offset) return;
      const buffer = memory.subarray(PAGE_OFFSET, PAGE_OFFSET + this.chunkBytes);
      for (;;) {
        const length = readSync(fd, buffer, 0, buffer.length, this.offset);
        if (length === 0) break;
        this.offset += length;
        yield buffer.subarray(0, length);
      }
      this.sample = this.readSample(fd);
    } finally {
      spareMemory.push(memory);
      closeSync(fd);
    }
  }

  /** Whether what was read so far is no longer the start of the file at this path. */
  wasReplaced(): boolean {
    const fd = openSync(this.path, "r");
    try {
      return this.offset > 0 && (fstatSync(fd).ino !== this.inode || !this.readSample(fd).equals(this.sample));
    } finally {
      closeSync(fd);
    }
  }

  private readSample(fd: number): Buffer {
    const length = Math.min(SAMPLE_BYTES, this.offset);
    const bytes = Buffer.alloc(2 * length);
    const head = readSync(fd, bytes, 0, length, 0);
    const tail = readSync(fd, bytes, head, length, this.offset - length);
    return bytes.subarray(0, head + tail);
  }
}
