// What an editor follows, and the alerts that it has raised.

import { useState } from "preact/hooks";
import type { Schemas } from "../../shared/types";
import { count } from "../../shared/wording";
import { call } from "../api";
import { VerdictRow } from "../claims";
import { onVerdicts, useAction, useLoad } from "../hooks";
import { Choice, Confirmed, Field, type Fields, Form, List, Loaded, Outcome, Page, Section } from "../parts";
import { useSession } from "../session";

const KINDS = { words: "Words", topic: "A topic", edits: "Edits" };

const named = (query: string) => (query ? `“${query}”` : "edits");
const unnoted = ({ source, was_words, now_words }: Schemas["Edit"]) =>
  `${source ?? "The outlet"} changed “${was_words}” to “${now_words}”, with no correction note`;

export function AlertsPage() {
  const { overview, refresh } = useSession();
  const alerts = useLoad("/v1/alerts", {}, onVerdicts);
  const acting = useAction();
  const newest = alerts.data?.[0];
  const markRead = (up_to: number) =>
    acting.run(
      async () => void (await call("post", "/v1/alerts/read", { body: { up_to } }).then(alerts.reload).then(refresh)),
      String(up_to),
    );
  return (
    <Page
      title="Alerts"
      lead="A watched claim raises one when it is first checked, and again whenever its verdict turns."
    >
      <div class="columns">
        <Section
          title={overview.unread_alerts > 0 ? `${overview.unread_alerts.toLocaleString()} unread` : "None unread"}
          aside={newest?.unread && <button onClick={() => void markRead(newest.id)}>Mark all as read</button>}
        >
          <Outcome of={acting} />
          <Loaded from={alerts}>
            {(raised) => (
              <List whenEmpty="No alerts yet.">
                {raised.map(({ id, verdict, watchlist, unread, edits }) => (
                  <VerdictRow
                    key={id}
                    verdict={verdict}
                    isUnread={unread}
                    notes={[
                      unread && <strong class="change">New</strong>,
                      ...edits.map(unnoted),
                      `Watching ${named(watchlist)}`,
                    ]}
                  />
                ))}
              </List>
            )}
          </Loaded>
        </Section>
        <div class="sections">
          <Watchlists then={() => Promise.all([alerts.reload(), refresh()])} />
          <Section title="Chat and email">
            <p>
              {overview.alert_channels > 0
                ? `Alerts also go to ${count(overview.alert_channels, "chat or mailbox", "chats or mailboxes")}.`
                : "Alerts can also go to Slack, Teams, email and a hundred other services."}
            </p>
            <p class="faint">
              Such an address holds a password, so it is added on the server:{" "}
              <code>claimstream webhooks add slack://…</code>
            </p>
          </Section>
        </div>
      </div>
    </Page>
  );
}

function Watchlists({ then }: { then: () => Promise<unknown> }) {
  const watchlists = useLoad("/v1/watchlists");
  const [kind, setKind] = useState<keyof typeof KINDS>("words");
  const add = async (field: Fields) => {
    const added = await call("post", "/v1/watchlists", { body: { query: field("query") || null, kind } });
    const isKnown = watchlists.data?.some(({ id }) => id === added.id);
    setKind("words");
    await watchlists.reload();
    return `${isKnown ? "Already watching" : "Watching"} ${named(added.query)}.`;
  };
  const remove = (watchlist_id: string) =>
    call("delete", "/v1/watchlists/{watchlist_id}", { path: { watchlist_id } }).then(watchlists.reload).then(then);
  return (
    <Section title="Watchlists">
      <Form verb="Watch" action={add}>
        <Field label="Watch for" name="query" maxLength={1000} required={kind !== "edits"} />
        <Choice<keyof typeof KINDS> label="As" name="kind" options={KINDS} value={kind} onChoose={setKind} />
      </Form>
      <p class="faint">
        A claim must have all the words. You can write "an exact phrase", bridge or ferry, and -unwanted. A topic
        matches by meaning. Edits are facts that an outlet changes with no correction note: give words, an outlet, or
        nothing for all.
      </p>
      <Loaded from={watchlists}>
        {(watched) => (
          <List whenEmpty="Nothing is being watched.">
            {watched.map(({ id, query, kind }) => (
              <li key={id} class="spread">
                <p dir="auto">
                  <a href={`#/queue?watchlist=${id}`}>{query || "Every outlet"}</a> <span class="faint">{kind}</span>
                </p>
                <Confirmed
                  verb="Remove"
                  of={query || "edits"}
                  question={`Stop watching ${named(query)}?`}
                  detail="Its alerts are removed too."
                  action={() => remove(id)}
                />
              </li>
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
