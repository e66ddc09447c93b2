// Live speech: the transcript as it is spoken, with verdicts arriving beside it.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Chip, Corrected, Dotted, Outside, Quote } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { asSentence, clock, day, hostOf, leadQuote, TRANSCRIBED, unsupportedIn } from "../../shared/wording";
import { call } from "../api";
import { Reviewed } from "../claims";
import { link, offsetIn, useLoad, withQuery } from "../hooks";
import { Confirmed, List, Loaded, NotYet, Page, Pager, WithMark } from "../parts";
import { ago } from "../wording";

type Broadcast = Schemas["Broadcast"];
type Line = Schemas["SpokenLine"];

const BROADCASTS = 50;
const LINES = 200;
const NEAR_THE_END_PX = 200;

const stateOf = ({ ended }: Broadcast) => (ended ? "Ended" : "On air");

export function BroadcastsPage({ query }: { query: URLSearchParams }) {
  const offset = offsetIn(query);
  const loading = useLoad("/v1/broadcasts", { query: { limit: BROADCASTS, offset } }, { seconds: 3 });
  const remove = (broadcast_id: string) =>
    call("delete", "/v1/broadcasts/{broadcast_id}", { path: { broadcast_id } }).then(loading.reload);
  return (
    <Page
      title="Live"
      lead={
        <>
          Follow a stream, a growing file or captions with <code>claimstream listen SOURCE</code>.
        </>
      }
    >
      <Loaded from={loading}>
        {({ broadcasts }) => (
          <>
            <List whenEmpty="Nothing has been listened to yet.">
              {broadcasts.map((broadcast) => (
                <li key={broadcast.broadcast_id} class="entry">
                  <div class="chips">
                    <span class={`chip ${broadcast.ended ? "unverified" : "person"}`}>{stateOf(broadcast)}</span>
                  </div>
                  <div class="stack">
                    <a class="claim" dir="auto" href={link("live", broadcast.broadcast_id)}>
                      {broadcast.title || "Untitled broadcast"}
                    </a>
                    <Dotted parts={[hostOf(broadcast.url), `began ${ago(broadcast.started_at)}`]} />
                  </div>
                  <div class="actions">
                    <Confirmed
                      verb="Delete"
                      of={broadcast.title}
                      question="Delete this transcript?"
                      detail="Its claims keep their verdicts."
                      action={() => remove(broadcast.broadcast_id)}
                    />
                  </div>
                </li>
              ))}
            </List>
            <Pager offset={offset} size={BROADCASTS} hasMore={broadcasts.length === BROADCASTS} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function BroadcastPage({ id, query }: { id: string; query: URLSearchParams }) {
  const from = Number(query.get("from")) || null;
  const [seconds, setSeconds] = useState(1);
  const given = { path: { broadcast_id: id }, query: { after: from && from - 1, limit: LINES } };
  const loading = useLoad("/v1/broadcasts/{broadcast_id}", given, {
    seconds,
    after: (event) => event.type === "verdict",
  });
  const { data } = loading;
  const isMoving = !data || !data.ended || data.lines.some((line) => line.is_checking);
  useEffect(() => setSeconds(isMoving ? 1 : 30), [isMoving]);
  useFollowing(Boolean(data && !data.ended && !from), data);
  if (!data) return <NotYet from={loading} />;
  const first = data.lines[0]?.number ?? 1;
  return (
    <Page title={data.title || "Untitled broadcast"} above={<a href="#/live">Live</a>}>
      <Dotted
        parts={[
          stateOf(data),
          `began ${ago(data.started_at)}`,
          data.url && <Outside url={data.url}>{hostOf(data.url)}</Outside>,
          data.transcribed && TRANSCRIBED.speech,
        ]}
      />
      {first > 1 && (
        <p>
          <a href={withQuery({ from: Math.max(1, first - LINES) })}>Earlier</a>
        </p>
      )}
      <ol class="transcript card" aria-label="Transcript">
        {data.lines.map((line, place) => (
          <Spoken key={line.number} line={line} isNewVoice={line.speaker !== data.lines[place - 1]?.speaker} />
        ))}
        {!from && !data.ended && (
          <li>
            <span />
            <p class="prose faint" dir="auto">
              {data.unfinished} …
            </p>
          </li>
        )}
        {data.ended && data.lines.length === 0 && (
          <li>
            <span />
            <p class="faint">No words were heard.</p>
          </li>
        )}
      </ol>
      {from && (
        <p>
          <a href={withQuery({ from: data.lines.length < LINES ? null : first + LINES })}>
            {data.lines.length < LINES ? "Latest" : "Later"}
          </a>
        </p>
      )}
    </Page>
  );
}

/** Keeps the newest words in view, unless the reader has scrolled back. */
function useFollowing(isOn: boolean, shown: unknown): void {
  const wasAtEnd = useRef(true);
  useEffect(() => {
    const note = () =>
      void (wasAtEnd.current = document.documentElement.scrollHeight - scrollY - innerHeight < NEAR_THE_END_PX);
    addEventListener("scroll", note);
    return () => removeEventListener("scroll", note);
  }, []);
  useLayoutEffect(() => {
    if (isOn && wasAtEnd.current) scrollTo(0, document.documentElement.scrollHeight);
  }, [isOn, shown]);
}

function Spoken({ line, isNewVoice }: { line: Line; isNewVoice: boolean }) {
  const { verdict, text } = line;
  const lead = verdict && leadQuote(verdict);
  // A fact-check that decides the claim is quoted with the verdict.
  const repeats = line.fact_checks.filter(({ fact_check_id }) => fact_check_id !== lead?.document_id);
  const isRuled = verdict?.verdict !== "unverified" || Boolean(verdict.review);
  const isWhole = verdict?.claim === text;
  return (
    <li>
      <span class="faint">{clock(line.at_seconds)}</span>
      <p class="prose" dir="auto">
        {isNewVoice && line.speaker && <strong>{line.speaker}: </strong>}
        <span class={verdict ? `sentence ${verdict.verdict}` : undefined}>
          <Corrected
            text={text}
            correction={isWhole ? verdict.correction : null}
            unsupported={isWhole ? unsupportedIn(verdict) : []}
          />
        </span>
      </p>
      <div class="margin" aria-live="polite">
        {repeats.slice(0, 1).map((match) => (
          <Repeat match={match} />
        ))}
        {verdict && !isRuled && (
          <p>
            <a href={link("claims", verdict.claim_id)}>
              <Chip of={verdict} />
            </a>
          </p>
        )}
        {verdict && isRuled && (
          <div class={`aside ${verdict.verdict}`}>
            <p class="ruling">
              <Chip of={verdict} />
              {verdict.review && <span class="chip person">Editor’s verdict</span>}
              {verdict.review?.flagged && <Reviewed isFlagged />}
              <a href={link("claims", verdict.claim_id)}>Open the claim</a>
            </p>
            <p class="note">{verdict.explanation}</p>
            {lead && (
              <Quote evidence={lead}>
                <WithMark text={lead.quote} words={verdict.correction?.source_says} />
              </Quote>
            )}
          </div>
        )}
        {line.check_id && line.is_checking && <p class="faint">Checking…</p>}
        {line.error && <p class="problem">{asSentence(line.error)}</p>}
      </div>
    </li>
  );
}

function Repeat({ match }: { match: Schemas["Match"] }) {
  return (
    <div class="aside">
      <p class="ruling">
        <span class="chip person">{match.relation === "same" ? "Checked before" : "Its opposite was checked"}</span>
        {match.rating && `Rated “${match.rating}”`}
      </p>
      <p dir="auto">“{match.claim}”</p>
      <Dotted
        parts={[
          <Outside url={match.url}>{match.title || hostOf(match.url) || "A fact-check"}</Outside>,
          day(match.published_at),
        ]}
      />
    </div>
  );
}
