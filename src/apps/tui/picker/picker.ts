import { firstBlocks } from "../../../history/peek.js";
import type { Block } from "../../../transcript/blocks.js";
import type { Input } from "../terminal/keys.js";
import { paint } from "../terminal/line.js";
import { type Resume, Screen } from "../terminal/screen.js";
import type { Terminal } from "../terminal/terminal.js";
import type { Catalog, Found, ListedSession } from "./catalog.js";
import { listHeight, pickerFrame } from "./frame.js";
import { awaitsSearch, EMPTY_PICKER, listOf, type PickerEvent, updatePicker } from "./state.js";

/** A held key passes over sessions without reading each. */
const PREVIEW_DELAY_MS = 20;
const SEARCH_DELAY_MS = 200;

/** Lets the user choose a session. Run again, it goes on from where it was. */
export class Picker extends Screen<ListedSession> {
  private state = EMPTY_PICKER;
  private hasAskedForList = false;
  private isSearching = false;
  private preview: { session: ListedSession | undefined; blocks: Block[] } = { session: undefined, blocks: [] };

  constructor(
    terminal: Terminal,
    private readonly catalog: Catalog,
    private readonly color: boolean,
    private readonly onResume: Resume,
  ) {
    super(terminal);
  }

  warn(warning: string): void {
    this.state = { ...this.state, warning };
    this.drawSoon();
  }

  hitIn(session: ListedSession): Found | undefined {
    return listOf(this.state).hits.get(session);
  }

  protected start(): void {
    this.state = { ...this.state, outcome: undefined };
    this.draw();
    if (!this.hasAskedForList) this.list();
  }

  protected handle(input: Input): void {
    this.dispatch(input);
    this.later("search", SEARCH_DELAY_MS, () => this.search().catch((error) => this.fail(error)));
    const { outcome } = this.state;
    if (outcome) this.finish(outcome === "quit" ? undefined : outcome);
    else if (input.type === "key" && input.key === "ctrl+r") this.resume();
  }

  protected lines(): string[] {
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

  private resume(): void {
    const { shown, position } = listOf(this.state);
    const session = shown[position];
    if (session) this.onResume(session.path, (message) => this.warn(message)).catch((error) => this.fail(error));
  }

  private list(): void {
    this.hasAskedForList = true;
    const take = (sessions: ListedSession[]) => {
      this.dispatch({ type: "listed", sessions });
      this.drawSoon();
    };
    this.catalog.sessions((warning) => this.warn(warning)).then(take, (error) => this.fail(error));
  }

  /** One search at a time, and then one more if the filter has changed meanwhile. */
  private async search(): Promise<void> {
    if (this.isSearching) return;
    this.isSearching = true;
    while (awaitsSearch(this.state)) {
      const { filter } = this.state;
      this.dispatch({ type: "found", filter, found: await this.catalog.search(filter) });
      this.drawSoon();
    }
    this.isSearching = false;
  }

  private startPreview(session: ListedSession | undefined): void {
    const preview = { session, blocks: session ? this.preview.blocks : [] };
    this.preview = preview;
    if (!session) return;
    const load = async () => {
      preview.blocks = await firstBlocks(session.path);
      this.drawSoon();
    };
    this.later("preview", PREVIEW_DELAY_MS, () => load().catch((error) => this.fail(error)));
  }
}
