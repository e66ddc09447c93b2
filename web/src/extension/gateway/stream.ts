// One connection to the gateway's WebSocket.

import { type Server, streamToken } from "./client";
import type { StreamEvent, Subscribe } from "../../shared/types";

/** A worker is stopped after 30 s without a message. */
const KEEP_ALIVE_MS = 20_000;

export interface Listener {
  event(event: StreamEvent): void;
  closed(): void;
}

/** Returns a function that hangs up, after which the listener hears nothing. */
export function subscribe(server: Server, cursor: number | null, listener: Listener): () => void {
  const socket = new WebSocket(`${server.address.replace(/^http/, "ws")}/v1/stream`);
  const keepAlive = setInterval(() => {
    if (socket.readyState !== WebSocket.OPEN) return socket.close();
    socket.send("{}");
    // Firefox counts only calls to its own API as activity.
    void chrome.runtime.getPlatformInfo();
  }, KEEP_ALIVE_MS);
  const hangUp = () => {
    clearInterval(keepAlive);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
  const greet = (token: string) => {
    socket.send(JSON.stringify({ type: "subscribe", cursor, token, feeds: false } satisfies Subscribe));
  };
  socket.onopen = () => void streamToken(server).then(greet, () => socket.close());
  socket.onmessage = ({ data }: MessageEvent<string>) => listener.event(JSON.parse(data) as StreamEvent);
  socket.onclose = () => {
    hangUp();
    listener.closed();
  };
  return hangUp;
}
