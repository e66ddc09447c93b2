// One story: where its outlets differ, who had each fact first, and its reports in order.

import { Chip, Corrected, Dotted, Outside } from "../../shared/parts";
import type { Schemas } from "../../shared/types";
import { count, day, hostOf, moment } from "../../shared/wording";
import { ClaimLink } from "../claims";
import { link, onVerdicts, useLoad } from "../hooks";
import { List, NotYet, Page, Section, WithMark } from "../parts";
import { ago } from "../wording";

type Fact = Schemas["StoryFact"];
type StoryReport = Schemas["StoryReport"];

const MOST_SIDES = 3;

const nameOf = (report: StoryReport) => report.source ?? (report.title || "An untitled report");

const outlets = (fact: Fact, side: Schemas["Evidence"]["stance"]) =>
  [...new Set(fact.evidence.filter(({ stance }) => stance === side).map(({ url }) => hostOf(url)))].filter(Boolean).join(", ");

/** A source that gives only the day is stored at midnight, UTC. */
const published = (time: string) => (Date.parse(time) % 86_400_000 === 0 ? day(time) : moment(time));

export function StoryPage({ id }: { id: string }) {
  const loading = useLoad("/v1/stories/{story_id}", { path: { story_id: id } }, onVerdicts);
  const story = loading.data;
  if (!story) return <NotYet from={loading} />;
  const facts = [...story.key_facts, ...story.discrepancies];
  return (
    <Page title={story.title} above={<a href="#/stories">Stories</a>} lead={`${count(story.independent_sources, "independent source")} · ${count(story.reports.length, "report")} · updated ${ago(story.updated_at)}`}>
      <div class="columns">
        <div class="sections">
          <Section title="Where they disagree">
            <List kind="cards" whenEmpty={story.independent_sources > 1 ? "No discrepancy has been found." : "Only one source has this so far, so there is nothing to compare."}>
              {story.discrepancies.map((fact) => <Discrepancy key={fact.claim_id} fact={fact} reports={story.reports} />)}
            </List>
          </Section>
          <Section title="Key facts">
            <List whenEmpty="None has been picked yet.">{story.key_facts.map((fact) => <KeyFact key={fact.claim_id} fact={fact} />)}</List>
          </Section>
        </div>
        <Section title="Timeline">
          <ol class="timeline">
            {story.reports.map((report) => {
              const firsts = facts.filter((fact) => fact.first_reported_by.document_id === report.document_id).length;
              return (
                <li key={report.document_id} class="person">
                  <p class="faint">{report.published_at ? published(report.published_at) : "Undated"}</p>
                  <p><strong>{report.source}</strong></p>
                  <p dir="auto"><a class="quiet" href={pageOf(report)}>{report.title || "Untitled"}</a></p>
                  <Dotted parts={[firsts > 0 && `First with ${count(firsts, "fact")}`, report.url && <Outside url={report.url}>Original</Outside>]} />
                </li>
              );
            })}
          </ol>
        </Section>
      </div>
    </Page>
  );
}

const pageOf = (report: StoryReport) => (report.check_id ? link("checks", report.check_id) : link("documents", report.document_id));

function Discrepancy({ fact, reports }: { fact: Fact; reports: StoryReport[] }) {
  const against = fact.evidence.filter(({ stance }) => stance === "refutes").slice(0, MOST_SIDES);
  const agreeing = outlets(fact, "supports");
  const credit = (documentId: string, name: string) => {
    const report = reports.find(({ document_id }) => document_id === documentId);
    return <figcaption>{report ? <a class="quiet" href={pageOf(report)}>{nameOf(report)}</a> : name}</figcaption>;
  };
  return (
    <li class={`card ${fact.verdict}`}>
      <div class="spread">
        <p class="ruling">
          {fact.reviewed_as ? <><Chip of={{ verdict: fact.reviewed_as }} /><span class="chip person">Reviewed</span></> : <Chip of={fact} />}
          <span class="faint">{fact.verdict === "refuted" ? "Other sources agree against it" : "The reports differ"}{agreeing && ` · also in ${agreeing}`}</span>
        </p>
        <a class="button" href={link("claims", fact.claim_id)}>{fact.reviewed_as ? "Open" : "Review"}</a>
      </div>
      <div class="sides">
        <figure>{credit(fact.document_id, fact.source ?? "")}<blockquote dir="auto"><Corrected text={fact.claim} correction={fact.correction} /></blockquote></figure>
        <div class="stack person">
          {against.map((quote) => (
            <figure>{credit(quote.document_id, hostOf(quote.url) || quote.title)}<blockquote dir="auto"><WithMark text={quote.quote} words={fact.correction?.source_says} /></blockquote></figure>
          ))}
        </div>
      </div>
    </li>
  );
}

function KeyFact({ fact }: { fact: Fact }) {
  const [confirming, related] = [outlets(fact, "supports"), outlets(fact, "neutral")];
  const others = [...new Set([fact.source, ...confirming.split(", ")])].filter((name) => name && name !== fact.first_reported_by.source).join(", ");
  const elsewhere = confirming ? others && `also in ${others}` : related ? `quoted, or told in part, by ${related}` : "no other report has it";
  return (
    <li class="entry">
      <div class="chips"><Chip of={{ verdict: fact.reviewed_as ?? fact.verdict }} />{fact.reviewed_as && <span class="chip person">Reviewed</span>}</div>
      <div class="stack">
        <ClaimLink id={fact.claim_id}>{fact.claim}</ClaimLink>
        <Dotted parts={[`First in ${nameOf(fact.first_reported_by)}`, elsewhere]} />
      </div>
    </li>
  );
}
