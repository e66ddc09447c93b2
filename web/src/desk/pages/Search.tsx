// Search over everything in memory, by words and by meaning.

import { useState } from "preact/hooks";
import { Dotted, Outside } from "../../shared/parts";
import { day } from "../../shared/wording";
import { VerdictRow } from "../claims";
import { go, link, useLoad } from "../hooks";
import { Loaded, Page, Section } from "../parts";
import { useSession } from "../session";
import { hasStem } from "../wording";
import { StoryRow } from "./Stories";

export function SearchPage({ words }: { words: string }) {
  const [repeats, setRepeats] = useState(0);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const q = new FormData(event.currentTarget as HTMLFormElement).get("q") as string;
    if (q === words) setRepeats(repeats + 1);
    else go(`#/search?${new URLSearchParams({ q })}`);
  };
  return (
    <Page title="Search">
      <form class="inline" role="search" key={words} onSubmit={submit}>
        <label class="field">
          Words, a name or a question
          <input type="search" name="q" required maxLength={1000} defaultValue={words} />
        </label>
        <button class="primary">Search</button>
      </form>
      {words.trim() && <Results key={`${repeats} ${words}`} words={words} />}
    </Page>
  );
}

function Results({ words }: { words: string }) {
  const { may } = useSession();
  // Each search counts against a reader's quota, so it is never repeated unasked.
  const found = useLoad("/v1/search", { query: { q: words, limit: 20 } }, { isHeld: () => true });
  return (
    <Loaded from={found}>
      {({ claims, stories, passages, tables, stems }) => {
        const marked = (text: string) =>
          text
            .split(/([\p{L}\p{M}\d]+)/u)
            .map((piece, place) => (place % 2 && hasStem(piece, stems) ? <mark class="found">{piece}</mark> : piece));
        const row = ({ document_id, title, url, text, source, published_at }: (typeof passages)[number]) => (
          <li class="stack">
            <p class="prose" dir="auto">
              {marked(text)}
            </p>
            <Dotted
              parts={[
                may("editor") ? (
                  <a href={`${link("documents", document_id)}?${new URLSearchParams({ quote: text })}`}>
                    {marked(title || "Untitled")}
                  </a>
                ) : (
                  marked(title)
                ),
                source && <Outside url={url}>{source}</Outside>,
                published_at && day(published_at),
              ]}
            />
          </li>
        );
        if (claims.length + passages.length + tables.length === 0)
          return (
            <p class="empty" role="status">
              Nothing matches “{words}”, by its words or by its meaning.
            </p>
          );
        return (
          <>
            {stories.length > 0 && (
              <Section title="Stories">
                <ul class="rows">
                  {stories.map((story) => (
                    <StoryRow story={story} title={marked(story.title)} />
                  ))}
                </ul>
              </Section>
            )}
            {claims.length > 0 && (
              <Section title="Claims">
                <ul class="rows">
                  {claims.map((verdict) => (
                    <VerdictRow verdict={verdict} words={marked(verdict.claim)} />
                  ))}
                </ul>
              </Section>
            )}
            {tables.length > 0 && (
              <Section title="Tables">
                <ul class="rows">{tables.map(row)}</ul>
              </Section>
            )}
            {passages.length > 0 && (
              <Section title="Passages">
                <ul class="rows">{passages.map(row)}</ul>
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}
