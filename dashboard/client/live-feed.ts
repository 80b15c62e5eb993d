// A stream's live WebSocket. It reconnects by itself, and takes frames no faster than they are painted.
import { apiPath, sessionDoubted, streamRoute, type StreamKey } from './api';
import { checkConnection } from './connection';
import { Signal } from './signal';
import type { Frame, LiveMessage, Metrics, Recording, Skipped } from './types';

const RECONNECT_MS = 1000;

export interface LiveFrame {
  frame: Frame;
  skipped: Skipped;
  /** The smoothing that the server applied to it, in seconds. */
  smooth: number;
}

export class LiveFeed {
  readonly frames = new Signal<[LiveFrame]>();
  readonly metrics = new Signal<[Metrics]>();
  readonly recordings = new Signal<[Recording]>();
  /** The last frame given to listeners. */
  latest: LiveFrame | null = null;

  private socket: WebSocket | null = null;
  private paused = false;
  /** A frame that came during the pause. The server sends no other until it is taken. */
  private waiting: LiveFrame | null = null;
  private reconnect = 0;

  constructor(private readonly key: StreamKey) {}

  open(smooth: number): void {
    const path = apiPath(`${streamRoute(this.key)}/live`, { smooth });
    const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
    this.socket = socket;
    this.waiting = null;
    socket.onmessage = (event: MessageEvent<string>) => {
      const message = JSON.parse(event.data) as LiveMessage;
      if (message.type === 'recording') this.recordings.emit(message.recording);
      else if (message.type === 'metrics') this.metrics.emit(message.metrics);
      else if (message.type === 'frame')
        this.take({ frame: message.frame, skipped: message.skipped, smooth });
    };
    socket.onclose = () => {
      void checkConnection();
      sessionDoubted.emit();
      this.reconnect = window.setTimeout(() => this.open(smooth), RECONNECT_MS);
    };
  }

  close(): void {
    clearTimeout(this.reconnect);
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = null;
  }

  /** A paused feed stays open, so the recording still counts as watched and metrics still come. */
  setPaused(paused: boolean): void {
    this.paused = paused;
    if (!paused && this.waiting) this.take(this.waiting);
  }

  private take(live: LiveFrame): void {
    // A pause keeps the frame on view, unless there is none with the smoothing asked for.
    this.waiting = this.paused && this.latest?.smooth === live.smooth ? live : null;
    if (this.waiting) return;
    this.latest = live;
    this.frames.emit(live);
    this.askForNext();
  }

  /** Waits for a paint, which a hidden tab never has. */
  private askForNext(): void {
    const { socket } = this;
    requestAnimationFrame(() => {
      if (socket?.readyState === WebSocket.OPEN) socket.send('next');
    });
  }
}
