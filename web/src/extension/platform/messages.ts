// The requests that the extension's parts make of each other.

import type { CheckRequest } from "../../shared/types";
import type { Anchor, Article } from "../model/entry";
import type { Mark } from "../model/marks";

export type Connection = "connecting" | "live" | "offline" | "refused";

/** What the panel and the options ask of the worker. */
export interface PanelRequests {
  connect: () => Connection;
  checkArticle: (tabId: number, again: boolean, kind?: "article" | "links") => void;
  compareTabs: (tabId: number, otherId: number) => void;
  checkTyped: (tabId: number | null, text: string) => void;
  retry: (entryId: string) => void;
  search: (entryId: string, request: CheckRequest) => void;
  cancel: (entryId: string) => void;
  dispute: (entryId: string, claimId: string, note: string) => void;
  markSeen: (entryId: string) => void;
  forget: (entryId: string) => void;
  forgetAll: () => void;
}

/** What a page's script asks of the worker. It may ask nothing else. */
export interface PageRequests {
  checkSelection: (selection: Anchor) => void;
  openCard: (entryId: string, claimId: string | null) => void;
  pageChanged: () => void;
}

/** What is asked of a page's script. */
export interface TabRequests {
  readArticle: () => Article | null;
  readSelection: () => Anchor | "in a frame" | null;
  readImage: (source: string) => string | null;
  paint: (marks: Mark[]) => void;
  reveal: (entryId: string, claimId: string) => boolean;
  setTooltip: (on: boolean) => void;
}

type Requests<All> = Record<keyof All, (...args: never[]) => unknown>;
type Reply<Value> = { value: Value } | { error: string };
type Sender = chrome.runtime.MessageSender;
export type Handlers<All extends Requests<All>> = {
  [Name in keyof All]: (...args: Parameters<All[Name]>) => ReturnType<All[Name]> | Promise<ReturnType<All[Name]>>;
};

function client<All extends Requests<All>>(send: (message: object) => Promise<unknown>) {
  return async <Name extends keyof All>(name: Name, ...args: Parameters<All[Name]>) => {
    const reply = (await send({ name, args })) as Reply<ReturnType<All[Name]>> | undefined;
    if (!reply) throw new Error("The extension did not answer.");
    if ("error" in reply) throw new Error(reply.error);
    return reply.value;
  };
}

export const askWorker = client<PanelRequests & PageRequests>((message) => chrome.runtime.sendMessage(message));

export const askTab = (tabId: number) =>
  client<TabRequests>((message) => chrome.tabs.sendMessage(tabId, message, { frameId: 0 }));

export function answer(handlersFor: (sender: Sender) => object): void {
  chrome.runtime.onMessage.addListener(({ name, args }: { name: string; args: unknown[] }, sender, reply) => {
    const handler = (handlersFor(sender) as Record<string, (...args: unknown[]) => unknown>)[name];
    if (!handler) return false;
    // Called at once: a click counts as the reader's only until the first await.
    new Promise((resolve) => resolve(handler(...args))).then(
      (value) => reply({ value }),
      (error: Error) => reply({ error: error.message }),
    );
    return true;
  });
}
