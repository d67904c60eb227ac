import type { Emit, ResultEvent, TranscriptEvent } from "./events.js";

/** An early result stands a few lines before its call, so one that has waited this long has no call. */
const MAX_HELD_EVENTS = 1000;
const MAX_HELD_CHARACTERS = 16 * 2 ** 20;

/**
 * Moves a result that was logged before its call to just after that call. Meanwhile the events behind it wait,
 * so that a result whose call never comes still keeps its place.
 */
export class EarlyResults {
  private readonly held: TranscriptEvent[] = [];
  private heldCharacters = 0;
  private readonly heldCallIds = new Set<string>();
  private readonly moved = new Map<string, ResultEvent>();

  constructor(
    private readonly isOpen: (callId: string) => boolean,
    private readonly emit: Emit,
  ) {}

  push(event: TranscriptEvent): void {
    if (this.held.length === 0 && (event.type !== "result" || this.isOpen(event.callId))) {
      this.emit(event);
      return;
    }
    this.held.push(event);
    this.heldCharacters += charactersOf(event);
    const callId = callIdOf(event);
    if (callId !== undefined) this.heldCallIds.add(callId);
    this.release(MAX_HELD_EVENTS);
  }

  /** The result that everything is waiting behind, if any. */
  get blocker(): TranscriptEvent | undefined {
    return this.held[0];
  }

  flush(): void {
    this.release(0);
  }

  private lacksCall(event: TranscriptEvent): event is ResultEvent {
    return event.type === "result" && !this.isOpen(event.callId);
  }

  private release(maxHeld: number): void {
    for (let next = this.held[0]; next; next = this.held[0]) {
      if (!this.lacksCall(next)) this.pass(next);
      else if (this.heldCallIds.has(next.callId) && !this.moved.has(next.callId)) this.moved.set(next.callId, next);
      else if (this.held.length > maxHeld || this.heldCharacters > MAX_HELD_CHARACTERS) this.emit(next);
      else return;
      this.held.shift();
      this.heldCharacters -= charactersOf(next);
    }
  }

  private pass(event: TranscriptEvent): void {
    this.emit(event);
    const callId = callIdOf(event);
    if (callId === undefined) return;
    const result = this.moved.get(callId);
    this.heldCallIds.delete(callId);
    this.moved.delete(callId);
    if (result) this.emit(result);
  }
}

function callIdOf(event: TranscriptEvent): string | undefined {
  return event.type === "block" && event.block.kind === "tool_call" ? event.block.id : undefined;
}

function charactersOf(event: TranscriptEvent): number {
  if (event.type === "result") return event.outcome.result.length;
  return event.type === "block" && "text" in event.block ? event.block.text.length : 0;
}
