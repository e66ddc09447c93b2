// Follows the stream from the last event that was saved, so that nothing is missed between runs.

import type { Server } from "../gateway/client";
import { subscribe } from "../gateway/stream";
import type { StreamEvent } from "../../shared/types";
import { isActive } from "../model/entry";
import { withEvent } from "../model/progress";
import type { Connection } from "../platform/messages";
import { loadSettings } from "../platform/storage";
import { entries, update } from "./history";
import { inTurn, sync } from "./syncing";

/** While a check is under way. Otherwise the alarm, or an open panel, tries again. */
const RECONNECT_MS = 2000;

interface Place {
  address: string;
  cursor: number;
}

interface Attempt {
  hangUp?: () => void;
}

let connection: Connection = "connecting";
let current: Attempt | null = null;

/** Connect, unless that is done or under way. */
export async function connect(): Promise<Connection> {
  if (current) return connection;
  const mine: Attempt = (current = {});
  const [server] = await Promise.all([loadSettings(), entries]);
  const { place } = await inTurn(() => chrome.storage.local.get<{ place?: Place }>("place"));
  if (current !== mine) return connection;
  const cursor = place?.address === server.address ? place.cursor : null;
  const drop = (state: Connection) => {
    if (current !== mine) return;
    disconnect(state);
    setTimeout(() => void reconnectIfBusy(), RECONNECT_MS);
  };
  mine.hangUp = subscribe(server, cursor, {
    closed: () => drop("offline"),
    event(event) {
      if (event.type === "subscribed") connection = "live";
      if (event.type !== "error") {
        // After a failure, later events must not move the cursor past it.
        void inTurn(async () => {
          if (current === mine) await handle(server, event, cursor === null).catch(() => drop("offline"));
        });
      } else if (event.data.error.startsWith("cursor")) {
        // The log no longer reaches back so far, so start afresh and fetch every check.
        disconnect("connecting");
        void inTurn(() => chrome.storage.local.remove("place")).then(connect);
      } else {
        drop(event.data.error.includes("token") ? "refused" : "offline");
      }
    },
  });
  return connection;
}

export function disconnect(state: Connection = "connecting"): void {
  current?.hangUp?.();
  current = null;
  connection = state;
}

/** With an empty history there is nothing to hear, and the server is left alone. */
export async function connectIfNeeded(): Promise<void> {
  if ((await entries).size > 0) await connect();
  else disconnect();
}

async function reconnectIfBusy(): Promise<void> {
  if ([...(await entries).values()].some((entry) => isActive(entry) || entry.cancelOwed)) await connect();
}

async function handle(server: Server, event: StreamEvent, afresh: boolean): Promise<void> {
  for (const entry of [...(await entries).values()].filter((one) => one.server === server.address)) {
    if (event.type === "subscribed") {
      if (afresh || isActive(entry) || entry.cancelOwed) await sync(server, entry.id);
    } else if (entry.checkId === event.check_id) {
      await update(entry.id, (one) => withEvent(one, event));
    }
  }
  await chrome.storage.local.set({ place: { address: server.address, cursor: event.cursor } });
}
