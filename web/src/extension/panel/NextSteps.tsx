// For an article with no other report: what was looked at, and what the reader can do about it.

import { useEffect, useState } from "preact/hooks";
import { HEADLINES_OFFER } from "../../shared/Coverage";
import { Problem } from "../../shared/parts";
import { asSentence, hostOf } from "../../shared/wording";
import { followHeadlines, GatewayError, getOverview } from "../gateway/client";
import type { Entry, Summary } from "../model/entry";
import { askWorker } from "../platform/messages";
import { loadSettings } from "../platform/storage";
import { keyOf } from "../platform/tabs";
import { useAction, useStored } from "./hooks";

export function NextSteps({ entry, summary, tabId }: { entry: Entry; summary: Summary; tabId: number | null }) {
  const [follows, setFollows] = useState<boolean>();
  const [tabs, setTabs] = useState<chrome.tabs.Tab[]>([]);
  const [run, problem] = useAction();
  const look = useStored("session", "look");
  useEffect(
    () =>
      void loadSettings()
        .then(getOverview)
        .then(
          (known) => setFollows(known.follows_headlines),
          () => null,
        ),
    [entry.id],
  );
  // The browser shows a tab's address only once the reader has let us see that tab.
  useEffect(
    () =>
      void chrome.tabs
        .query({})
        .then((all) => setTabs(all.filter((tab) => keyOf(tab.url) && hostOf(tab.url ?? null) !== hostOf(entry.url)))),
    [look],
  );
  const turnOn = async () => {
    await followHeadlines(await loadSettings()).catch((error: Error) => {
      throw error instanceof GatewayError && [401, 403].includes(error.status ?? 0)
        ? new Error("Ask whoever runs this server to turn on headlines.")
        : error;
    });
    setFollows(true);
  };
  return (
    <section class="card" aria-label="Next steps">
      <h2>No other report to compare with</h2>
      <p class="faint">
        {asSentence(summary.not_compared ?? "")} {summary.looked_at}
      </p>
      {follows === false && (
        <>
          <p class="faint">Headlines let claimstream find other outlets’ reports by itself. {HEADLINES_OFFER}</p>
          <button class="primary" onClick={() => run(turnOn())}>
            Turn on headlines
          </button>
        </>
      )}
      {follows && (
        <p role="status">It keeps looking among new headlines, and this report is updated if it finds one.</p>
      )}
      {tabId !== null && (
        <>
          {tabs.map(
            ({ id, title }) =>
              id !== undefined && (
                <button class="link" dir="auto" onClick={() => run(askWorker("compareTabs", tabId, id))}>
                  Compare with “{title}”
                </button>
              ),
          )}
          {tabs.length === 0 && (
            <p class="faint">
              To compare it with a report of your own choice, open that in another tab, click the claimstream button
              there, and come back.
            </p>
          )}
          <p class="faint">If the article has links, you can also check it against them, above.</p>
        </>
      )}
      <Problem>{problem}</Problem>
    </section>
  );
}
