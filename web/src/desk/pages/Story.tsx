// One story as a table of facts: each with its versions and their outlets, and who had it first.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Chip, Corrected, Dotted, Outside } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { count, day, hostOf, moment } from "../../shared/wording";
import { call } from "../api";
import { ClaimLink, Reviewed } from "../claims";
import { CorrectedChip, Edits } from "../edits";
import { link, onVerdicts, useLoad } from "../hooks";
import { Choice, Form, List, NotYet, Page, Section, WithMark } from "../parts";
import { ago } from "../wording";

type Story = Schemas["Story"];
type Fact = Schemas["StoryFact"];
type StoryReport = Schemas["StoryReport"];
type FactProps = { fact: Fact; story: Story };

const NAMED_OUTLETS = 6;

const nameOf = (report: StoryReport) => report.source ?? (report.title || "An untitled report");
const pageOf = (report: StoryReport) =>
  report.check_id ? link("checks", report.check_id) : link("documents", report.document_id);
/** A source that gives only the day is stored at midnight, UTC. */
const published = (time: string) => (Date.parse(time) % 86_400_000 === 0 ? day(time) : moment(time));

export function StoryPage({ id }: { id: string }) {
  const loading = useLoad("/v1/stories/{story_id}", { path: { story_id: id } }, onVerdicts);
  const story = loading.data;
  if (!story) return <NotYet from={loading} />;
  const facts = [...story.key_facts, ...story.discrepancies, ...story.updates];
  const otherEdits = story.edits.filter(
    ({ claim_id }) => !story.discrepancies.some(({ edits }) => edits.some((edit) => edit.claim_id === claim_id)),
  );
  return (
    <Page
      title={story.title}
      above={<a href="#/stories">Stories</a>}
      lead={`${count(story.independent_sources, "independent source")} · ${count(story.reports.length, "report")} · updated ${ago(story.updated_at)}`}
    >
      <div class="columns">
        <div class="sections">
          <Section title="Where they disagree">
            <List
              kind="cards"
              whenEmpty={
                story.independent_sources > 1
                  ? "No discrepancy has been found."
                  : "Only one source has this so far, so there is nothing to compare."
              }
            >
              {story.discrepancies.map((fact) => (
                <Discrepancy key={fact.claim_id} {...{ fact, story }} />
              ))}
            </List>
          </Section>
          {story.updates.length > 0 && (
            <Section title="What moved">
              <ul class="cards">
                {story.updates.map((fact) => (
                  <Update key={fact.claim_id} {...{ fact, story }} />
                ))}
              </ul>
            </Section>
          )}
          {otherEdits.length > 0 && (
            <Section title="Edits">
              <div class="card">
                <Edits edits={otherEdits} />
              </div>
            </Section>
          )}
          <Section title="Key facts">
            <List whenEmpty="None has been picked yet.">
              {story.key_facts.map((fact) => (
                <KeyFact key={fact.claim_id} {...{ fact, story }} />
              ))}
            </List>
          </Section>
        </div>
        <Section title="Timeline">
          <ol class="timeline">
            {story.reports.map((report) => {
              const firsts = facts.filter((fact) => fact.first_reported_by.document_id === report.document_id).length;
              return (
                <li key={report.document_id} class="person">
                  <p class="faint">{report.published_at ? published(report.published_at) : "Undated"}</p>
                  <p>
                    <strong>{report.source}</strong>
                  </p>
                  <p dir="auto">
                    <a class="quiet" href={pageOf(report)}>
                      {report.title || "Untitled"}
                    </a>
                  </p>
                  <Dotted
                    parts={[
                      firsts > 0 && `First with ${count(firsts, "fact")}`,
                      report.url && <Outside url={report.url}>Original</Outside>,
                    ]}
                  />
                  <Move {...{ report, story }} then={loading.reload} />
                </li>
              );
            })}
          </ol>
        </Section>
      </div>
    </Page>
  );
}

function Move({ report, story, then }: { report: StoryReport; story: Story; then: () => Promise<void> }) {
  const [others, setOthers] = useState<[string, string][]>();
  const load = () =>
    call("get", "/v1/stories", {}).then(({ stories }) =>
      setOthers(
        stories.filter(({ story_id }) => story_id !== story.story_id).map(({ story_id, title }) => [story_id, title]),
      ),
    );
  const move = (story_id: string) =>
    call("post", "/v1/stories/move", { body: { document_id: report.document_id, story_id: story_id || null } }).then(
      then,
    );
  return (
    <details onToggle={(event) => event.currentTarget.open && void load()}>
      <summary aria-label={`Move the report of ${nameOf(report)}`}>Move</summary>
      {others && (
        <Form verb="Move it" layout="stacked" action={(field) => move(field("story"))}>
          <Choice label="To" name="story" options={[["", "A story of its own"], ...others]} />
        </Form>
      )}
    </details>
  );
}

function Outlets({ ids, story }: { ids: string[]; story: Story }) {
  const reports = story.reports.filter(({ document_id }) => ids.includes(document_id));
  const named = reports.slice(0, NAMED_OUTLETS).map((report, place) => [
    place > 0 && ", ",
    <a class="quiet" href={pageOf(report)}>
      {nameOf(report)}
    </a>,
  ]);
  return (
    <>
      {named}
      {reports.length > NAMED_OUTLETS && ` and ${reports.length - NAMED_OUTLETS} more`}
    </>
  );
}

function Versions({ fact, story, note }: FactProps & { note?: (place: number) => ComponentChildren }) {
  return (
    <table class="versions">
      <thead>
        <tr>
          <th scope="col">Version</th>
          <th scope="col">Outlets</th>
          <th scope="col">First</th>
        </tr>
      </thead>
      <tbody>
        {fact.versions.map(({ says, independent_sources, documents, first_at }, place) => (
          <tr>
            <th scope="row" dir="auto">
              <strong>{says}</strong>
              {note?.(place)}
            </th>
            <td>
              <strong>{count(independent_sources, "source")}:</strong> <Outlets ids={documents} story={story} />
            </td>
            <td>{first_at ? published(first_at) : "Undated"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Discrepancy({ fact, story }: FactProps) {
  const against = fact.evidence.find(({ stance }) => stance === "refutes");
  const [ours = 0, ...theirs] = fact.versions.map(({ independent_sources }) => independent_sources);
  const isOutOfLine = Math.max(0, ...theirs) > ours;
  const standing = fact.mended_at
    ? `${fact.source ?? "One report"} was out of line`
    : isOutOfLine
      ? `${fact.source ?? "One report"} is out of line`
      : "The reports differ, and neither has more sources";
  return (
    <li class={`card ${fact.mended_at ? "person" : fact.verdict}`}>
      <div class="spread">
        <p class="ruling">
          {fact.mended_at ? <CorrectedChip /> : <Chip of={{ verdict: fact.reviewed_as ?? fact.verdict }} />}
          {fact.reviewed_as && <Reviewed isFlagged={fact.needs_another_look} />}
          <span class="faint">{standing}</span>
        </p>
        <a class="button" href={link("claims", fact.claim_id)}>
          {(fact.reviewed_as && !fact.needs_another_look) || fact.mended_at ? "Open" : "Review"}
        </a>
      </div>
      {!fact.mended_at && (
        <div class="sides">
          <figure>
            <figcaption>
              <Outlets ids={[fact.document_id]} story={story} />
            </figcaption>
            <blockquote dir="auto">
              <Corrected text={fact.claim} correction={fact.correction} />
            </blockquote>
          </figure>
          {against && (
            <figure class="person">
              <figcaption>
                <Outlets ids={[against.document_id]} story={story} />
              </figcaption>
              <blockquote dir="auto">
                <WithMark text={against.quote} words={against.says ?? fact.correction?.source_says} />
              </blockquote>
            </figure>
          )}
        </div>
      )}
      <Edits edits={fact.edits} />
      <Versions
        {...{ fact, story }}
        note={(place) => place === 0 && fact.mended_at && <span class="faint"> until corrected</span>}
      />
    </li>
  );
}

function Update({ fact, story }: FactProps) {
  return (
    <li class="card">
      <ClaimLink id={fact.claim_id}>{fact.claim}</ClaimLink>
      <Versions {...{ fact, story }} />
    </li>
  );
}

function KeyFact({ fact, story }: FactProps) {
  const others = (fact.versions[0]?.documents ?? []).filter((id) => id !== fact.first_reported_by.document_id);
  const related = [...new Set(fact.evidence.filter(({ stance }) => stance === "neutral").map(({ url }) => hostOf(url)))]
    .filter(Boolean)
    .join(", ");
  const doubt = fact.correction && `another report may differ: “${fact.correction.source_says}”`;
  const elsewhere =
    others.length > 0 ? (
      <>
        also in <Outlets ids={others} story={story} />
      </>
    ) : related ? (
      `quoted, or told in part, by ${related}`
    ) : (
      !doubt && "no other report has it"
    );
  return (
    <li class="entry">
      <div class="chips">
        <Chip of={{ verdict: fact.reviewed_as ?? fact.verdict }} />
        {fact.reviewed_as && <Reviewed isFlagged={fact.needs_another_look} />}
      </div>
      <div class="stack">
        <ClaimLink id={fact.claim_id}>
          <Corrected text={fact.claim} correction={fact.correction} />
        </ClaimLink>
        <Dotted parts={[`First in ${nameOf(fact.first_reported_by)}`, elsewhere, doubt]} />
      </div>
    </li>
  );
}
