import type { ListedSession, SessionCatalog } from "../../library/recent-sessions.js";
import type { Block } from "../../transcript/blocks.js";
import type { Input } from "../terminal/keys.js";
import { paint } from "../terminal/line.js";
import { Screen } from "../terminal/screen.js";
import type { Terminal } from "../terminal/terminal.js";
import { listHeight, pickerFrame } from "./frame.js";
import { EMPTY_PICKER, listOf, type PickerEvent, updatePicker } from "./state.js";

/** A held key passes over sessions without reading each. */
const PREVIEW_DELAY_MS = 20;

/** Lets the user choose a session. Run again, it goes on from where it was. */
export class Picker extends Screen<ListedSession> {
  private state = EMPTY_PICKER;
  private readonly listing: AsyncIterator<ListedSession>;
  private isListing = false;
  /** Sorted in once a frame. */
  private arrived: ListedSession[] = [];
  private preview: { session: ListedSession | undefined; blocks: Block[] } = { session: undefined, blocks: [] };

  constructor(
    terminal: Terminal,
    private readonly catalog: SessionCatalog,
    private readonly color: boolean,
  ) {
    super(terminal);
    this.listing = catalog.sessions()[Symbol.asyncIterator]();
  }

  warn(warning: string): void {
    this.state = { ...this.state, warning };
  }

  protected start(): void {
    this.state = { ...this.state, outcome: undefined };
    this.draw();
    if (!this.isListing) this.list().catch((error) => this.fail(error));
  }

  protected handle(input: Input): void {
    this.dispatch(input);
    const { outcome } = this.state;
    if (outcome) this.finish(outcome === "quit" ? undefined : outcome);
  }

  protected lines(): string[] {
    if (this.arrived.length > 0) this.takeArrived(false);
    const { shown, position } = listOf(this.state);
    const session = shown[position];
    if (session !== this.preview.session) this.startPreview(session);
    const { size } = this.terminal;
    return pickerFrame(this.state, this.preview.blocks, size, Date.now()).map((line) =>
      paint(line, size.columns, this.color),
    );
  }

  private dispatch(event: PickerEvent): void {
    this.state = updatePicker(this.state, event, listHeight(this.terminal.size));
  }

  private takeArrived(isComplete: boolean): void {
    this.dispatch({ type: "listed", sessions: this.arrived.splice(0), isComplete });
  }

  /** Rests while a session is open. */
  private async list(): Promise<void> {
    this.isListing = true;
    while (this.isRunning && !this.state.isComplete) {
      const next = await this.listing.next();
      if (next.done) this.takeArrived(true);
      else this.arrived.push(next.value);
      this.drawSoon();
    }
    this.isListing = false;
  }

  private startPreview(session: ListedSession | undefined): void {
    const preview = { session, blocks: session ? this.preview.blocks : [] };
    this.preview = preview;
    if (!session) return;
    const load = async () => {
      preview.blocks = await this.catalog.preview(session);
      this.drawSoon();
    };
    this.later("preview", PREVIEW_DELAY_MS, () => load().catch((error) => this.fail(error)));
  }
}
