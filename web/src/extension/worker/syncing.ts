// Brings one entry and the server into agreement.

import { cancelCheck, GatewayError, getCheck, type Server, submit } from "../gateway/client";
import type { Entry } from "../model/entry";
import { failed, withCheck } from "../model/progress";
import { entries, update } from "./history";

const RETRY_MS = [500, 1500];

let queue: Promise<unknown> = Promise.resolve();

/** One job at a time, so that an event is never handled before its check's id is known. */
export function inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
  const result = queue.then(job);
  queue = result.catch(() => undefined);
  return result;
}

/** Send what the server is owed, and fetch what it has. Throws if it cannot be asked now. */
export async function sync(server: Server, id: string): Promise<void> {
  let entry = (await entries).get(id);
  if (entry?.state === "sending") entry = await send(server, entry);
  if (!entry?.checkId) return;
  const { checkId, cancelOwed } = entry;
  try {
    const check = await (cancelOwed ? cancelCheck : getCheck)(server, checkId);
    await update(id, (one) => withCheck(cancelOwed ? { ...one, cancelOwed: false } : one, check));
  } catch (error) {
    if (!(error instanceof GatewayError && error.status === 404)) throw error;
    await update(id, (one) => ({ ...failed(one, "the server no longer knows this check"), cancelOwed: false }));
  }
}

async function send(server: Server, entry: Entry): Promise<Entry | undefined> {
  for (let tried = 0; entry.request; tried++) {
    try {
      const checkId = await submit(server, entry.request, entry.id);
      return await update(entry.id, (one) =>
        one.state === "sending" ? { ...one, checkId, state: "queued" } : { ...one, checkId, cancelOwed: true },
      );
    } catch (error) {
      if (!(error instanceof GatewayError)) throw error;
      const { message, status, retryAfter } = error;
      const wait = error.passing ? RETRY_MS[tried] : undefined;
      await update(entry.id, (one) => ({
        ...(wait ? one : failed(one, message)),
        attempts: [...one.attempts, { at: Date.now(), message, status, retryAfter }],
      }));
      await new Promise((resolve) => setTimeout(resolve, wait));
      if ((await entries).get(entry.id)?.state !== "sending") return;
    }
  }
}
