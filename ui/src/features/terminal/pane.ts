import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { useLive } from "../../api";
import {
  droppedPaths,
  isNativeWindow,
  openLink,
  readClipboard,
  readClipboardImage,
  writeClipboard,
} from "../../api/bridge";
import { isMac } from "../../kit/keys";
import { attempt, showToast } from "../../kit/toasts";
import { isFocusInUse } from "../../kit/typing";
import { asWords, pathsOf } from "./files";
import { joinHangul } from "./hangul";
import { actionFor, textFor, withoutControlKeys } from "./keys";
import { type Size, type Snapshot, TerminalLink } from "./link";
import { pathLinks } from "./pathLinks";
import { linesBack, rowAt } from "./place";
import { terminalFont, terminalTheme } from "./theme";
import { holdKeys, useIsLost } from "./Undelivered";

const HISTORY_ROWS = 10_000;
const LARGEST: Size = { cols: 1000, rows: 500 }; // The server refuses more.
const RESIZE_PAUSE_MS = 40;
// A full reset leaves a hidden cursor hidden.
const RESET = "\x18\x1bc\x1b[?25h";
// It also keeps the colours that a program has set, with these OSC sequences.
const SET_COLOR = [4, 10, 11, 12];

/**
 * One xterm.js and its socket. It outlives its view, so that switching back is instant, and then
 * serves another session: a web view takes minutes to free the 7 MB of one that was disposed of.
 */
export class Pane {
  onFind = () => {};
  private readonly element = document.createElement("div");
  private readonly terminal: Terminal;
  private link: TerminalLink;
  private readonly fit = new FitAddon();
  private readonly search = new SearchAddon();
  private readonly resizes = new ResizeObserver(() => this.resizeSoon());
  private resizing: ReturnType<typeof setTimeout> | undefined;
  private moreHistory = false;
  private recolored = false;
  /** The place to go back to, while the screen is being replaced. */
  private place: number | undefined;
  private awaitingHistory: (() => void)[] = [];

  constructor(private sessionId: string) {
    const links = {
      activate: (event: MouseEvent, url: string) => {
        if (event.ctrlKey || event.metaKey) attempt(openLink(url));
      },
      hover: (_: MouseEvent, url: string) => {
        this.element.title = `${isMac() ? "⌘" : "Ctrl"}+click to open ${url}`;
      },
      leave: () => this.element.removeAttribute("title"),
    };
    this.terminal = new Terminal({
      allowProposedApi: true,
      ...terminalFont(),
      linkHandler: links,
      macOptionClickForcesSelection: true,
      minimumContrastRatio: 3,
      scrollback: HISTORY_ROWS,
      theme: terminalTheme(),
    });
    const webLinks = new WebLinksAddon(links.activate, links);
    for (const addon of [this.fit, this.search, new Unicode11Addon(), webLinks]) {
      this.terminal.loadAddon(addon);
    }
    this.terminal.registerLinkProvider(pathLinks(this.terminal, () => this.sessionId, links));
    this.terminal.unicode.activeVersion = "11";
    this.link = this.newLink();
    this.element.className = "terminal-pane";
    const themes = new MutationObserver(() => this.applyTheme());
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    useLive.subscribe((now, before) => now.settings !== before.settings && this.applyFont());
    this.listen();
  }

  get isShown() {
    return this.element.isConnected;
  }

  turnTo(sessionId: string) {
    this.link.close();
    this.sessionId = sessionId;
    this.link = this.newLink();
    this.moreHistory = false;
    this.awaitingHistory = [];
    this.place = undefined;
    this.terminal.reset();
    // Output of the last session may still be waiting to be parsed.
    this.terminal.write(RESET, () => {
      if (this.recolored) this.applyTheme();
      this.recolored = false;
    });
  }

  show(parent: HTMLElement) {
    parent.append(this.element);
    if (!this.terminal.element) {
      this.terminal.open(this.element);
      // Each style sheet that comes or goes with the pane would restyle the whole page.
      document.head.append(...this.element.querySelectorAll("style"));
    }
    this.terminal.refresh(0, this.terminal.rows - 1);
    this.resizes.observe(this.element);
    this.link.watch(true);
    // Arrow keys that move along the tabs must not lose their place.
    const isOnTab = document.activeElement?.matches('[role="tab"]:focus-visible');
    if (!isOnTab && !isFocusInUse()) this.focus();
  }

  hide() {
    this.link.watch(false);
    this.resizes.disconnect();
    clearTimeout(this.resizing);
    this.terminal.blur();
    this.element.remove();
  }

  focus() {
    this.terminal.focus();
  }

  type(keys: Uint8Array[]) {
    for (const bytes of keys) this.link.type(bytes);
    this.focus();
  }

  hasSelection() {
    return this.terminal.hasSelection();
  }

  programUsesMouse() {
    return this.terminal.modes.mouseTrackingMode !== "none";
  }

  async copy() {
    if (this.hasSelection()) await writeClipboard(this.terminal.getSelection());
  }

  async paste(text?: string) {
    const { sessionId } = this;
    const pasted = withoutControlKeys(text ?? (await readClipboard()));
    if (sessionId !== this.sessionId) return;
    if (pasted) this.terminal.paste(pasted);
    else if (text === undefined) await this.pasteFiles(await readClipboardImage(), sessionId);
  }

  async selectAll() {
    await this.loadHistory();
    this.terminal.selectAll();
  }

  /** Selects the next match, and tells whether there is one. */
  async find(text: string, direction: "older" | "newer"): Promise<boolean> {
    await this.loadHistory();
    return direction === "older" ? this.search.findPrevious(text) : this.search.findNext(text);
  }

  private newLink() {
    const { sessionId } = this;
    return new TerminalLink(sessionId, {
      size: () => this.room(),
      opened: () => {
        useIsLost.setState({ [sessionId]: false });
        this.reportColors();
        this.reportSize();
      },
      output: (bytes, snapshot, parsed) =>
        snapshot ? this.replace(bytes, snapshot, parsed) : this.terminal.write(bytes, parsed),
      refused: showToast,
      lost: () => useIsLost.setState({ [sessionId]: true }),
      undelivered: (keys) => holdKeys(sessionId, keys),
    });
  }

  private async take(data: DataTransfer | null) {
    if (!data) return;
    const [text, own] = [data.getData("text/plain"), asWords(droppedPaths(data))];
    if (own || !data.files.length) await this.paste(own || text);
    else await this.pasteFiles(data.files, this.sessionId);
  }

  /** The pane may serve another session by the time that they are uploaded. */
  private async pasteFiles(files: Iterable<File>, sessionId: string) {
    const paths = await pathsOf(sessionId, files);
    if (sessionId === this.sessionId) await this.paste(paths);
  }

  private showHeld(text: string) {
    const view = this.element.querySelector<HTMLElement>(".composition-view");
    const { left = "", top = "" } = this.terminal.textarea?.style ?? {};
    if (!view) return;
    view.textContent = text;
    view.classList.toggle("active", text !== "");
    Object.assign(view.style, { left, top });
  }

  private listen() {
    const { terminal, element } = this;
    const encoder = new TextEncoder();
    terminal.onData((text) => this.link.type(encoder.encode(text)));
    terminal.onBinary((bytes) =>
      this.link.type(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))),
    );
    terminal.onScroll(() => {
      const { viewportY, baseY } = terminal.buffer.active;
      if (viewportY < baseY && viewportY < terminal.rows) this.loadHistory();
    });
    for (const sequence of SET_COLOR) {
      terminal.parser.registerOscHandler(sequence, () => {
        this.recolored = true;
        return false;
      });
    }
    terminal.attachCustomKeyEventHandler((press) => this.leavesToProgram(press));
    element.addEventListener("focusin", () => this.reportSize());
    const onPaste = (event: ClipboardEvent) => {
      event.preventDefault();
      event.stopPropagation();
      // Office programs put a picture of copied text beside the text.
      const text = event.clipboardData?.getData("text/plain");
      attempt(text ? this.paste(text) : this.take(event.clipboardData));
    };
    element.addEventListener("paste", onPaste, { capture: true });
    element.addEventListener("dragover", (event) => event.preventDefault());
    element.addEventListener("drop", (event) => {
      event.preventDefault();
      this.focus();
      attempt(this.take(event.dataTransfer));
    });
    joinHangul(
      element,
      (text) => terminal.input(text),
      (text) => this.showHeld(text),
    );
  }

  private leavesToProgram(press: KeyboardEvent): boolean {
    const text = textFor(press);
    if (text) {
      press.preventDefault();
      if (press.type === "keydown") this.terminal.input(text);
      return false;
    }
    const action = actionFor(press);
    if (!action) return true;
    // A browser pastes by itself, where reading the clipboard would need a permission.
    if (press.type !== "keydown" || (action === "paste" && !isNativeWindow())) return false;
    press.preventDefault();
    attempt(action === "find" ? this.onFind() : this[action]());
    return false;
  }

  private replace(drawing: Uint8Array, snapshot: Snapshot, parsed: () => void) {
    const { terminal } = this;

    // Callbacks run in order with the output that is still waiting to be parsed.
    terminal.write("", () => {
      this.place ??= linesBack(terminal.buffer.active);
      this.moreHistory = false;
    });
    terminal.write(RESET, () => terminal.resize(snapshot.cols, snapshot.rows));
    terminal.write(drawing, () => {
      this.moreHistory = snapshot.more_history;
      for (const resolve of this.awaitingHistory.splice(0)) resolve();
      this.returnToPlace();
      parsed();
    });
  }

  private returnToPlace() {
    const { terminal, place } = this;
    if (place === undefined) return;
    const row = rowAt(terminal.buffer.active, place);
    if (row === undefined && this.moreHistory) return void this.loadHistory();
    this.place = undefined;
    terminal.scrollToLine(row ?? 0);
  }

  private async loadHistory() {
    if (!this.moreHistory && !this.awaitingHistory.length) return;
    if (this.moreHistory) this.link.tell({ type: "history" });
    this.moreHistory = false;
    await new Promise<void>((resolve) => this.awaitingHistory.push(resolve));
  }

  private room(): Size {
    const proposed = this.fit.proposeDimensions();
    const { cols, rows } = proposed?.cols && proposed.rows ? proposed : this.terminal;
    return { cols: Math.min(cols, LARGEST.cols), rows: Math.min(rows, LARGEST.rows) };
  }

  private resizeSoon() {
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => this.reportSize(), RESIZE_PAUSE_MS);
  }

  private reportSize() {
    if (!this.element.clientHeight) return;
    const claim = document.hasFocus() && this.element.contains(document.activeElement);
    this.link.tell({ type: "size", claim, ...this.room() });
  }

  private applyFont() {
    Object.assign(this.terminal.options, terminalFont());
    this.resizeSoon();
  }

  private applyTheme() {
    this.terminal.options.theme = terminalTheme();
    this.reportColors();
  }

  private reportColors() {
    const { foreground = "", background = "" } = this.terminal.options.theme ?? {};
    this.link.tell({ type: "colors", foreground, background });
  }
}
