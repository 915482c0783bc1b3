/** The page's end of `/ws/terminals/<id>`: binary frames are bytes, text frames are JSON. */

import { openSocket } from "../../api";

export interface Size {
  cols: number;
  rows: number;
}

/** Announces that the next binary frame replaces everything shown so far. */
export interface Snapshot extends Size {
  more_history: boolean;
  running: boolean;
}

type Control =
  | ({ type: "size"; claim: boolean } & Size)
  | { type: "ack"; bytes: number }
  | { type: "history" }
  | { type: "colors"; foreground: string; background: string };

export interface LinkListener {
  size(): Size;
  opened(): void;
  output(bytes: Uint8Array, snapshot: Snapshot | null, parsed: () => void): void;
  refused(problem: { message: string; hint: string }): void;
  lost(): void;
  /** These were typed while the connection was lost. */
  undelivered(bytes: Uint8Array): void;
}

const INPUT_FRAME_BYTES = 64 * 1024;
const ACK_EVERY_BYTES = 32 * 1024;
const RETRY_MS = { first: 100, longest: 2000 };

export class TerminalLink {
  private socket: WebSocket | null = null;
  private typedAhead: Uint8Array[] = [];
  private unacknowledged = 0;
  private watched = false;
  private isLost = false;
  private retry: ReturnType<typeof setTimeout> | undefined;
  private retryMs = RETRY_MS.first;

  constructor(
    private readonly sessionId: string,
    private readonly listener: LinkListener,
  ) {}

  /** Nothing is acknowledged while nobody watches, so the server soon stops sending. */
  watch(watched: boolean) {
    this.watched = watched;
    clearTimeout(this.retry);
    if (!watched) this.isLost = false;
    if (watched && !this.socket) this.connect();
    this.acknowledge(0);
  }

  /** After an outage the program may be asking something else, so keys do not go late by themselves. */
  type(bytes: Uint8Array) {
    if (this.socket?.readyState !== WebSocket.OPEN) {
      if (this.socket?.readyState === WebSocket.CONNECTING && !this.isLost)
        this.typedAhead.push(bytes);
      else this.listener.undelivered(bytes);
      return;
    }
    for (let at = 0; at < bytes.length; at += INPUT_FRAME_BYTES) {
      this.socket.send(bytes.subarray(at, at + INPUT_FRAME_BYTES));
    }
  }

  tell(message: Control) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  close() {
    this.watch(false);
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = null;
    this.socket.close();
  }

  private connect() {
    const { cols, rows } = this.listener.size();
    const socket = openSocket(`/ws/terminals/${this.sessionId}?cols=${cols}&rows=${rows}`);
    let snapshot: Snapshot | null = null;
    this.socket = socket;
    this.unacknowledged = 0;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.isLost = false;
      this.listener.opened();
      for (const bytes of this.typedAhead.splice(0)) this.type(bytes);
    };
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === "string") {
        const message = JSON.parse(data);
        if (message.type === "snapshot") snapshot = message;
        else this.listener.refused(message);
        return;
      }
      this.retryMs = RETRY_MS.first;
      this.listener.output(new Uint8Array(data), snapshot, () => {
        if (socket === this.socket) this.acknowledge(data.byteLength);
      });
      snapshot = null;
    };
    socket.onclose = () => {
      this.socket = null;
      this.isLost = this.watched;
      if (this.watched) this.listener.lost();
      for (const bytes of this.typedAhead.splice(0)) this.listener.undelivered(bytes);
      if (this.watched) this.retry = setTimeout(() => this.connect(), this.retryMs);
      this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.longest);
    };
  }

  private acknowledge(bytes: number) {
    this.unacknowledged += bytes;
    if (!this.watched || this.unacknowledged < ACK_EVERY_BYTES) return;
    this.tell({ type: "ack", bytes: this.unacknowledged });
    this.unacknowledged = 0;
  }
}
