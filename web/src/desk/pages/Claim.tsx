// One claim: its evidence, its reasoning, where it was said, its revisions, and its review.

import { Chip, Corrected, Dotted, Outside, Quote } from "../../shared/parts";
import type { Evidence, Schemas, Verdict } from "../../shared/types";
import { Particulars, Ruling } from "../../shared/VerdictCard";
import { count, day, hostOf, moment, STANCES, unsupportedIn } from "../../shared/wording";
import { call } from "../api";
import { ClaimLink, Reviewed, WhatWouldHelp } from "../claims";
import { Edits } from "../edits";
import { link, useAction, useLoad } from "../hooks";
import { Form, List, NotYet, Outcome, Page, Section } from "../parts";
import { useSession } from "../session";
import { aroundKeySentence } from "../wording";
import { ReviewForm } from "./Review";

export type ClaimData = Schemas["ClaimPage"];

export function ClaimPage({ id }: { id: string }) {
  const { may } = useSession();
  const given = { path: { claim_id: id } };
  const loading = useLoad("/v1/claims/{claim_id}", given, {
    after: (event) => event.type === "verdict" && event.data.claim_id === id,
    seconds: 10,
  });
  const page = loading.data;
  if (!page) return <NotYet from={loading} />;
  const [verdict] = page.revisions;
  const above = (
    <>
      Claim
      {page.story_id && (
        <>
          {" "}
          · <a href={link("stories", page.story_id)}>Its story</a>
        </>
      )}
    </>
  );
  const dispute = (note: string) =>
    call("post", "/v1/claims/{claim_id}/dispute", { ...given, body: { note } })
      .then(loading.reload)
      .then(() => "Sent.");
  return (
    <Page
      title={page.claim}
      above={above}
      heading={
        <span class={verdict?.verdict}>
          <Corrected text={page.claim} correction={verdict?.correction} unsupported={unsupportedIn(verdict)} />
        </span>
      }
    >
      <div class="columns">
        <div class="sections">
          {verdict ? (
            <Finding page={page} verdict={verdict} />
          ) : (
            <p class="card">This claim is waiting for its turn.</p>
          )}
          <Disputes disputes={page.disputes} />
          {verdict && <EvidenceList page={page} verdict={verdict} />}
          <Sightings page={page} />
          {page.steps.length > 0 && (
            <Section title="Reasoning">
              <ol class="steps">
                {page.steps.map((step) => (
                  <li>{step}</li>
                ))}
              </ol>
            </Section>
          )}
        </div>
        <div class="sections">
          {verdict && may("editor") && <ReviewForm page={page} verdict={verdict} reload={loading.reload} />}
          {verdict && !may("editor") && (
            <Section title="Dispute">
              <Form verb="Dispute" layout="stacked" action={(field) => dispute(field("note"))}>
                <label class="field">
                  What is wrong? The desk will see this claim and your note.
                  <textarea name="note" rows={3} required />
                </label>
              </Form>
            </Section>
          )}
          <Wordings page={page} reload={loading.reload} />
          <Revisions revisions={page.revisions} />
        </div>
      </div>
    </Page>
  );
}

function Finding({ page, verdict }: { page: ClaimData; verdict: Verdict }) {
  const reported = page.sightings.find(
    (said) =>
      said.claim_id === page.claim_id &&
      said.in_article &&
      !said.retired &&
      said.verdict &&
      said.verdict !== verdict.verdict,
  );
  const says = verdict.correction?.source_says;
  return (
    <section class={`card verdict ${verdict.verdict}`} aria-label="Verdict">
      <Ruling claim={verdict} />
      {says && !verdict.explanation.includes(says) && !verdict.evidence.some(({ quote }) => quote === says) && (
        <p class="correction" dir="auto">
          The source has “{says}”.
        </p>
      )}
      {verdict.review?.wording && (
        <p class="faint" dir="auto">
          Reviewed together with “{verdict.review.wording}”
        </p>
      )}
      <Particulars claim={verdict} />
      <Edits edits={page.edits} />
      <Dotted
        parts={[
          verdict.independent_sources > 0 &&
            !verdict.review &&
            count(verdict.independent_sources, "independent source"),
          `checked ${moment(verdict.checked_at)}`,
        ]}
      />
      <WhatWouldHelp verdict={verdict} isFromFeed={page.sightings.every((said) => said.in_article)} />
      {reported && (
        <p class="views">
          <a href={link("checks", reported.check_id ?? "")}>An article’s report</a> says {reported.verdict} instead. A
          report leaves out its own article, and others that make the same claim, since nothing may vouch for itself.
          This page counts all the evidence, and every story that has the claim.
        </p>
      )}
    </section>
  );
}

function EvidenceList({ page, verdict }: { page: ClaimData; verdict: Verdict }) {
  const ratings = new Map(verdict.fact_checks.map((match) => [match.fact_check_id, match.rating]));
  const related = verdict.fact_checks.filter(
    (match) => !verdict.evidence.some(({ document_id }) => document_id === match.fact_check_id),
  );
  const card = (evidence: Evidence, place: number) => {
    const { before = "", after = "" } = page.surroundings[place] ?? {};
    const [opening, key, closing] = aroundKeySentence(evidence.quote, page.claim, verdict.correction?.source_says);
    const rating = ratings.get(evidence.document_id);
    const stance = verdict.leaning && place === 0 ? "The nearest evidence" : STANCES[evidence.stance];
    const more = [rating && `rated ${rating}`];
    return (
      <li class="card">
        <Quote {...{ evidence, stance, more }}>
          {/* The first and the last word of the surroundings may have been cut through. */}
          <span class="around">{before.replace(/^\S*\s(?=[^]{200})/, "… ")}</span>
          {opening}
          <mark>{key}</mark>
          {closing}
          <span class="around">{after.replace(/(?<=[^]{200})\s\S*$/, " …")}</span>
        </Quote>
      </li>
    );
  };
  return (
    <>
      <Section title="Evidence">
        <List kind="cards" whenEmpty="Nothing in memory bears on this yet.">
          {verdict.evidence.map(card)}
        </List>
      </Section>
      {related.length > 0 && (
        <Section title="Related fact-checks">
          <ul class="rows">
            {related.map((match) => (
              <li class="stack">
                <p dir="auto">“{match.claim}”</p>
                <Dotted
                  parts={[
                    match.rating && `Rated ${match.rating}`,
                    <Outside url={match.url}>{hostOf(match.url) || match.title}</Outside>,
                    day(match.published_at),
                  ]}
                />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Disputes({ disputes }: { disputes: ClaimData["disputes"] }) {
  if (disputes.length === 0) return null;
  return (
    <Section title="Readers’ disputes">
      <ul class="rows">
        {disputes.map(({ note, settled, created_at, revision }) => (
          <li class="stack">
            <p class="note" dir="auto">
              {!settled && <span class="chip mixed">Open</span>} {note}
            </p>
            <Dotted parts={[moment(created_at), `of revision ${revision}`]} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Sightings({ page }: { page: ClaimData }) {
  return (
    <Section title="Where it was said">
      <List whenEmpty="Nowhere yet.">
        {page.sightings.map((said) => (
          <li class="stack">
            <p dir="auto">
              {said.in_article ? (
                <a href={said.broadcast_id ? link("live", said.broadcast_id) : link("checks", said.check_id ?? "")}>
                  {said.title || said.url}
                </a>
              ) : (
                "Asked directly"
              )}
            </p>
            {said.text !== page.claim && (
              <p class="faint" dir="auto">
                “{said.text}”
              </p>
            )}
            <Dotted
              parts={[
                said.speaker && `Said by ${said.speaker}`,
                said.broadcast_id && "A broadcast",
                said.url ? (
                  <Outside url={said.url}>{said.source ?? hostOf(said.url)}</Outside>
                ) : (
                  said.in_article && !said.broadcast_id && "A pasted text"
                ),
                day(said.published_at ?? said.seen_at),
                said.retired && "since changed or withdrawn",
              ]}
            />
          </li>
        ))}
      </List>
    </Section>
  );
}

function Wordings({ page, reload }: { page: ClaimData; reload: () => Promise<void> }) {
  const { may } = useSession();
  const acting = useAction();
  const split = (claim_id: string) =>
    acting.run(
      () =>
        call("post", "/v1/claims/{claim_id}/split", { path: { claim_id } })
          .then(reload)
          .then(() => "That wording now has a row of its own."),
      claim_id,
    );
  if (page.wordings.length === 0 && !acting.told) return null;
  return (
    <Section title="Also in this row">
      <List whenEmpty="No other wording.">
        {page.wordings.map((wording) => (
          <li key={wording.claim_id} class="stack">
            <ClaimLink id={wording.claim_id}>{wording.claim}</ClaimLink>
            <div class="spread">
              <p class="ruling">
                {wording.verdict ? <Chip of={{ verdict: wording.verdict }} /> : <span class="chip">Waiting</span>}
                {wording.is_reviewed && <Reviewed isFlagged={wording.own_review?.flagged} />}
              </p>
              {may("editor") && (
                <button
                  aria-label={`Split off “${wording.claim}”`}
                  onClick={(event) => event.detail <= 1 && void split(wording.claim_id)}
                >
                  Split off
                </button>
              )}
            </div>
          </li>
        ))}
      </List>
      <Outcome of={acting} />
    </Section>
  );
}

function Revisions({ revisions }: { revisions: Verdict[] }) {
  if (revisions.length === 0) return null;
  return (
    <Section title="Revisions">
      <ol class="timeline">
        {revisions.map(({ revision, verdict, checked_at, change, review, unsupported }) => (
          <li key={revision} class={verdict}>
            <p class="ruling">
              <Chip of={{ verdict, review, unsupported }} />
              <span class="faint">{moment(checked_at)}</span>
            </p>
            <p>{change?.summary ?? "First checked."}</p>
            {change?.cause === "review" && review && (
              <p class="note faint" dir="auto">
                “{review.note}”{review.reviewer && ` — ${review.reviewer}`}
              </p>
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}
