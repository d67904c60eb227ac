import { activityFields } from "../../../history/watch/activity.js";
import type { Board } from "../../../history/watch/board.js";
import { stateSentence } from "../../../history/watch/wording.js";
import type { Input } from "../terminal/keys.js";
import { paint } from "../terminal/line.js";
import { listMotion, within } from "../terminal/list-motion.js";
import { type Resume, Screen } from "../terminal/screen.js";
import type { Terminal } from "../terminal/terminal.js";
import { type BoardView, boardFrame } from "./frame.js";

const CLOCK_MS = 1000;
const LINES_PER_SESSION = 3;

/** Shows the board until the user chooses a log. Run again, it goes on from where it was. */
export class BoardScreen extends Screen<string> {
  private view: Omit<BoardView, "position"> = { rows: [], isReady: false };
  /** It stays selected as the order changes. Without one, the most urgent is. */
  private selectedId: string | undefined;
  private ownerOf: (line: number) => number | undefined = () => undefined;
  private hasStarted = false;

  constructor(
    terminal: Terminal,
    private readonly board: Board,
    private readonly color: boolean,
    private readonly onResume: Resume,
  ) {
    super(terminal);
    board.onWarning = (warning) => this.warn(warning);
    board.subscribe(({ rows, isReady }) => {
      this.view = { ...this.view, rows: rows.map(activityFields), isReady };
      this.drawSoon();
    });
  }

  warn(warning: string): void {
    this.view = { ...this.view, warning };
    this.drawSoon();
  }

  protected start(): void {
    this.tick();
    if (!this.hasStarted) this.board.start().catch((error) => this.fail(error));
    this.hasStarted = true;
  }

  protected handle(input: Input): void {
    const { position, view } = this;
    const key = input.type === "key" ? input.key : undefined;
    const clicked = input.type === "click" ? this.ownerOf(input.row) : undefined;
    const motion = listMotion(input, Math.floor(this.terminal.size.rows / LINES_PER_SESSION));
    this.view = { ...view, warning: undefined };
    if (key === "q" || key === "escape") this.finish();
    else if (key === "enter" || clicked === position) this.withLog((log) => this.finish(log));
    else if (key === "ctrl+r")
      this.withLog((log) => this.onResume(log, (message) => this.warn(message)).catch((error) => this.fail(error)));
    else if (clicked !== undefined || motion)
      this.selectedId = view.rows[clicked ?? within(position + (motion ?? 0), view.rows.length - 1)]?.id;
  }

  protected lines(): string[] {
    const { size } = this.terminal;
    const { lines, ownerOf } = boardFrame({ ...this.view, position: this.position }, size, Date.now());
    this.ownerOf = ownerOf;
    return lines.map((line) => paint(line, size.columns, this.color));
  }

  private get position(): number {
    return Math.max(
      0,
      this.view.rows.findIndex(({ id }) => id === this.selectedId),
    );
  }

  private withLog(use: (log: string) => void): void {
    const row = this.view.rows[this.position];
    if (row?.path) use(row.path);
    else if (row) this.warn("This session has logged nothing yet.");
  }

  /** After its first minute, an age seldom changes. */
  private tick(shown?: string): void {
    const ages = this.view.rows.map((row) => stateSentence(row, Date.now())).join();
    if (ages !== shown) this.draw();
    this.later("clock", CLOCK_MS, () => this.tick(ages));
  }
}
