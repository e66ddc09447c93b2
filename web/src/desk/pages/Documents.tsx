// The evidence: adding to it, finding in it, and withdrawing or erasing from it.

import { Dotted, Outside } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { count, day } from "../../shared/wording";
import { AddFiles, AddPage, AddText } from "../adding";
import { AddTable } from "../AddTable";
import { call } from "../api";
import { go, isAimingAt, link, offsetIn, useLoad, withQuery } from "../hooks";
import { Confirmed, List, Loaded, Page, Pager, Section } from "../parts";
import { useSession } from "../session";
import { ago } from "../wording";

type Listed = Schemas["ListedDocument"];

const PAGE = 50;
const STATES = { pending: "being indexed", indexed: null, failed: "could not be indexed" };

export const nameOf = ({ title, opening }: Listed) =>
  title || `${opening.slice(0, 90)}${opening.length > 90 ? "…" : ""}`;

export function DocumentsPage({ query }: { query: URLSearchParams }) {
  const { overview, refresh } = useSession();
  const [q, offset] = [query.get("q") ?? "", offsetIn(query)];
  const isHeld = () => document.querySelector("dialog[open]") !== null || isAimingAt(".rows button");
  const loading = useLoad(
    "/v1/documents",
    { query: { q, limit: PAGE, offset } },
    { seconds: overview.indexing > 0 ? 3 : 30, isHeld },
  );
  const then = () => Promise.all([loading.reload(), refresh()]);
  const find = (event: SubmitEvent) => {
    event.preventDefault();
    go(withQuery({ q: new FormData(event.currentTarget as HTMLFormElement).get("q") as string }));
  };
  return (
    <Page
      title="Documents"
      lead={`What verdicts may quote: ${count(overview.documents + overview.indexing, "document")} and ${count(overview.fact_checks, "earlier fact-check")}.`}
    >
      <div class="columns">
        <Section title="In the evidence">
          <form class="inline" role="search" onSubmit={find}>
            <label class="field">
              Part of a title or an address
              <input type="search" name="q" defaultValue={q} />
            </label>
            <button>Find</button>
          </form>
          <Loaded from={loading}>
            {({ documents }) => (
              <>
                <List whenEmpty={q ? `No document has “${q}” in its title or address.` : "There are no documents yet."}>
                  {documents.map((listed) => (
                    <li key={listed.id} class="spread">
                      <div class="stack">
                        <a class="claim" dir="auto" href={link("documents", listed.id)}>
                          {nameOf(listed)}
                        </a>
                        <About document={listed} />
                      </div>
                      <Removal document={listed} then={then} />
                    </li>
                  ))}
                </List>
                <Pager offset={offset} size={PAGE} hasMore={documents.length === PAGE} />
              </>
            )}
          </Loaded>
        </Section>
        <Section title="Add evidence">
          <div class="card">
            <AddPage then={then} />
            <AddFiles then={then} />
          </div>
          <div class="card">
            <AddText then={then} />
          </div>
          <div class="card">
            <AddTable then={then} />
          </div>
        </Section>
      </div>
    </Page>
  );
}

export function About({ document, credit }: { document: Listed; credit?: string | null }) {
  const { url, source, published_at, retrieved_at, state, rating, story_id, check_id } = document;
  return (
    <Dotted
      parts={[
        source && <Outside url={url}>{source}</Outside>,
        rating && `a fact-check, rated ${rating}`,
        published_at && day(published_at),
        `added ${ago(retrieved_at)}`,
        STATES[state],
        credit,
        story_id && <a href={link("stories", story_id)}>Story</a>,
        check_id && <a href={link("checks", check_id)}>Report</a>,
      ]}
    />
  );
}

export function Removal({ document, then }: { document: Listed; then: () => Promise<unknown> }) {
  const name = nameOf(document);
  const remove = (erase: boolean) =>
    call("delete", "/v1/documents/{document_id}", { path: { document_id: document.id }, query: { erase } }).then(then);
  return (
    <div class="actions unbroken">
      <Confirmed
        verb="Withdraw"
        of={name}
        question={`Withdraw “${name}”?`}
        detail="It is no longer quoted, and the verdicts that rested on it are checked again. Its text stays in the database and in their history."
        action={() => remove(false)}
      />
      <Confirmed
        verb="Erase"
        of={name}
        question={`Erase “${name}”?`}
        detail="Its text, its own checks and every quote of it are deleted, for good. The verdicts that rested on it are checked again."
        action={() => remove(true)}
      />
    </div>
  );
}
