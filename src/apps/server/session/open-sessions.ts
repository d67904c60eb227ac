import { OpenSession } from "./open-session.js";

/** Sessions that nobody is looking at stay open, so that going back to one is instant. */
const MAX_UNUSED = 4;

interface Lease {
  session: OpenSession;
  release(): void;
}

/** Shares each log's reading among its clients, and closes those that were left longest ago. */
export class OpenSessions {
  /** In the order of their last use. */
  private readonly byPath = new Map<string, { session: OpenSession; users: Set<Lease> }>();

  lease(path: string): Lease {
    const open = this.byPath.get(path) ?? { session: new OpenSession(path), users: new Set() };
    this.byPath.delete(path);
    this.byPath.set(path, open);
    const lease = {
      session: open.session,
      release: () => {
        open.users.delete(lease);
        this.closeUnused();
      },
    };
    open.users.add(lease);
    return lease;
  }

  isInUse(path: string): boolean {
    return !!this.byPath.get(path)?.users.size;
  }

  close(): void {
    for (const { session } of this.byPath.values()) session.close();
    this.byPath.clear();
  }

  private closeUnused(): void {
    const unused = [...this.byPath].filter(([, { users }]) => users.size === 0);
    unused.forEach(([path, { session }], position) => {
      // One that failed is closed too, so that the next request tries again.
      if (position >= unused.length - MAX_UNUSED && !session.state.error) return;
      session.close();
      this.byPath.delete(path);
    });
  }
}
