// Subscriptions, and how each is doing. They keep their order, whatever happens to them.

import { useState } from "preact/hooks";
import { Dotted } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { asSentence, count } from "../../shared/wording";
import { AddFeeds, FactChecksOffer, HeadlinesOffer } from "../adding";
import { call, download } from "../api";
import { useAction, useLoad } from "../hooks";
import { Confirmed, List, Loaded, Outcome, Page, Section, Tabs } from "../parts";
import { useSession } from "../session";
import { ago, folded } from "../wording";

const HEALTH: Record<Schemas["Feed"]["health"], [string, string]> = {
  new: ["New", "unverified"],
  ok: ["Working", "supported"],
  failing: ["Failing", "mixed"],
  limited: ["Slowed", "mixed"],
  blocked: ["Blocked", "refuted"],
  broken: ["Broken", "refuted"],
  gone: ["Gone", "refuted"],
};

export function FeedsPage({ query }: { query: URLSearchParams }) {
  const { refresh } = useSession();
  const loading = useLoad("/v1/feeds", {}, { seconds: 3 });
  const acting = useAction();
  const [words, setWords] = useState("");
  const view = query.get("view") === "trouble" ? "trouble" : "all";
  const then = () => Promise.all([loading.reload(), refresh()]);
  const remove = (feed_id: string) => call("delete", "/v1/feeds/{feed_id}", { path: { feed_id } }).then(then);
  return (
    <Page title="Feeds">
      <div class="card">
        <AddFeeds then={then} />
      </div>
      <details class="card">
        <summary>Headlines and earlier fact-checks</summary>
        <HeadlinesOffer then={then} />
        <FactChecksOffer then={then} />
      </details>
      <Loaded from={loading}>
        {(feeds) => {
          const ailing = feeds.filter((feed) => feed.error);
          const shown = (view === "trouble" ? ailing : feeds).filter(({ title, url }) =>
            folded(`${title} ${url}`).includes(folded(words.trim())),
          );
          return (
            <Section
              title={count(feeds.length, "feed")}
              aside={
                feeds.length > 0 && (
                  <button onClick={() => void acting.run(() => download("v1/feeds.opml", "feeds.opml"))}>
                    Export OPML
                  </button>
                )
              }
            >
              <Outcome of={acting} />
              <Tabs
                label="Views"
                name="view"
                options={{ all: "All", trouble: `In trouble (${ailing.length})` }}
                value={view}
              />
              {feeds.length > 10 && (
                <label class="field">
                  Find a feed
                  <input type="search" value={words} onInput={(event) => setWords(event.currentTarget.value)} />
                </label>
              )}
              <List whenEmpty={feeds.length > 0 ? "None." : "Add a feed, and its articles will be read and checked."}>
                {shown.map(({ id, title, url, health, error, last_success_at, transcribe, kind }) => (
                  <li key={id} class="entry">
                    <div class="chips">
                      <span class={`chip ${HEALTH[health][1]}`}>{HEALTH[health][0]}</span>
                    </div>
                    <div class="stack">
                      <strong dir="auto">{title || "Untitled feed"}</strong>
                      <Dotted
                        parts={[
                          url,
                          last_success_at ? `read ${ago(last_success_at)}` : "not read yet",
                          transcribe && "episodes are transcribed",
                          kind === "headlines" && "headlines only",
                        ]}
                      />
                      {error && <p class="problem">{asSentence(error)}</p>}
                    </div>
                    <div class="actions">
                      <Confirmed
                        verb="Remove"
                        of={title || url}
                        question={`Stop following ${title || url}?`}
                        detail="The articles that it has brought stay in the evidence."
                        action={() => remove(id)}
                      />
                    </div>
                  </li>
                ))}
              </List>
            </Section>
          );
        }}
      </Loaded>
    </Page>
  );
}
