// An article with every sentence marked, and beside each the quote that decides it.

import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Coverage, Omitted } from "../../shared/Coverage";
import { Chip, Corrected, Dotted, NotConfirmed, Outside, Quote } from "../../shared/parts";
import type {
  ArticleVerdict,
  Check,
  CheckDetails as Details,
  Label,
  Report as Summary,
  SentenceVerdict,
} from "../../shared/types";
import {
  day,
  hostOf,
  isPartly,
  labelOf,
  leadQuote,
  listed,
  moved,
  placeIn,
  PLAIN_LABELS,
  spaced,
  TRANSCRIBED,
  unsupportedIn,
} from "../../shared/wording";
import { HeadlinesOffer } from "../adding";
import { WhatWouldHelp } from "../claims";
import { link } from "../hooks";
import { Page, Section, WithMark } from "../parts";
import { useSession } from "../session";
import { VERDICTS } from "../wording";

type Judged = SentenceVerdict & { verdict: Label; claim?: ArticleVerdict };

interface Paragraph {
  start: number;
  end: number;
  isHeading: boolean;
  sentences: Judged[];
}

export function Report({
  check,
  details,
  article,
  children,
}: {
  check: Check;
  details: Details;
  article: NonNullable<Details["article"]>;
  children: ComponentChildren;
}) {
  const { report } = check;
  const { may, overview } = useSession();
  const text = report?.text ?? article.text ?? "";
  const points = useMemo(() => [...text], [text]);
  const paragraphs = useMemo(() => paragraphsOf(points, judged(check, points)), [points, check]);
  const url = report?.url ?? article.url ?? null;
  return (
    <Page title={report?.title || article.title || url || "A pasted text"} above="Report">
      <Dotted
        parts={[
          url && <Outside url={url}>{hostOf(url)}</Outside>,
          article.published_at && day(article.published_at),
          report?.story_id && may("editor") && <a href={link("stories", report.story_id)}>Its story</a>,
          report?.partial && "only part of it could be read",
          article.transcribed_from && TRANSCRIBED[article.transcribed_from],
        ]}
      />
      {children}
      {report && <Score report={report} steps={details.score_steps} />}
      {report?.not_compared && !overview.follows_headlines && (
        <section class="card" aria-label="Next steps">
          <h2>Find other reports</h2>
          <HeadlinesOffer />
          <p>
            Or read it against sources of your own, in <a href="#/drafts">Check a draft</a>.
          </p>
        </section>
      )}
      {!report && <Coverage found={check.coverage} />}
      {text && (
        <Section title="The article" aside={<p class="faint">Choose a marked sentence to see its evidence.</p>}>
          <div class="article card">
            {paragraphs.map((paragraph) => (
              <Annotated key={paragraph.start} {...{ paragraph, points, details }} />
            ))}
          </div>
        </Section>
      )}
      {report && (
        <>
          <Omitted facts={report.omitted} />
          <Coverage found={report.coverage} />
        </>
      )}
      {report && report.skipped.length > 0 && (
        <Section title="Skipped">
          {report.skipped.map(({ start, end, reason }) => (
            <p dir="auto">
              “{points.slice(start, end).join("")}” <span class="faint">Not checked: {reason}.</span>
            </p>
          ))}
        </Section>
      )}
      {report && report.tone.length > 0 && (
        <Section title="Tone alerts">
          <p class="faint">These are about wording, and not about what is true.</p>
          {report.tone.map(({ kind, severity, start, end }) => (
            <p dir="auto">
              <span class="chip mixed">
                {spaced(kind)} · {severity}
              </span>{" "}
              “{points.slice(start, end).join("")}”
            </p>
          ))}
        </Section>
      )}
    </Page>
  );
}

/** The sentences that have a verdict. Each claim goes with the first sentence that it is in. */
function judged({ report, sentences, preview, verdicts }: Check, points: string[]): Judged[] {
  const claims = report?.claims ?? (verdicts as ArticleVerdict[]);
  const found = (report?.sentences ?? [...preview, ...sentences])
    .filter((sentence): sentence is Judged => sentence.verdict !== null)
    .map((sentence) => ({ ...sentence }));
  for (const claim of claims) {
    const within = found.filter(({ start, end }) => start < claim.end && claim.start < end);
    const free = within.filter((sentence) => !sentence.claim);
    const home = free.find((sentence) => sentence.verdict === claim.verdict) ?? free[0];
    // A claim's offsets fit the article only if it keeps the article's words.
    const unsupported =
      points.slice(claim.start, claim.end).join("") === claim.claim
        ? unsupportedIn(claim).map((run) => moved(run, claim.start))
        : [];
    if (home) Object.assign(home, { claim }, claim.review && { unsupported: [] });
    else if (within.length === 0)
      found.push({
        ...claim,
        claim,
        unsupported,
        correction: claim.correction && moved(claim.correction, claim.start),
      });
  }
  return found.sort((first, other) => first.start - other.start);
}

function paragraphsOf(points: string[], sentences: Judged[]): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let next = 0;
  for (let start = 0; start < points.length;) {
    const lineEnd = (from: number) => (points.indexOf("\n", from) + 1 || points.length + 1) - 1;
    const own: Judged[] = [];
    let end = lineEnd(start);
    // A sentence may run over a line's end.
    for (let sentence; (sentence = sentences[next]) && sentence.start < end; next++) {
      own.push(sentence);
      if (sentence.end > end) end = lineEnd(sentence.end);
    }
    const marks = /^#{1,6} /.exec(points.slice(start, start + 7).join(""))?.[0].length ?? 0;
    if (points.slice(start, end).join("").trim())
      paragraphs.push({ start: start + marks, end, isHeading: marks > 0, sentences: own });
    start = end + 1;
  }
  return paragraphs;
}

function Annotated({ paragraph, points, details }: { paragraph: Paragraph; points: string[]; details: Details }) {
  const [toggled, setToggled] = useState<number[]>([]);
  const words = (start: number, end: number) => points.slice(start, end).join("");
  const isShown = ({ verdict, start }: Judged) =>
    (verdict === "refuted" || verdict === "mixed") !== toggled.includes(start);
  const toggle = (start: number) =>
    setToggled(toggled.includes(start) ? toggled.filter((other) => other !== start) : [...toggled, start]);
  const pieces: ComponentChildren[] = [];
  let at = paragraph.start;
  for (const sentence of paragraph.sentences) {
    const { end, verdict, correction } = sentence;
    const start = Math.max(at, sentence.start);
    const fault =
      correction &&
      correction.start >= start &&
      correction.end <= end &&
      correction.end - correction.start < end - start
        ? correction
        : null;
    const press = (event: KeyboardEvent) =>
      [" ", "Enter"].includes(event.key) && (event.preventDefault(), toggle(sentence.start));
    pieces.push(
      words(at, start),
      <span
        class={`sentence ${verdict}`}
        role="button"
        tabIndex={0}
        aria-expanded={isShown(sentence)}
        onClick={() => toggle(sentence.start)}
        onKeyDown={press}
      >
        <Corrected
          text={words(start, end)}
          correction={fault && moved(fault, -start)}
          unsupported={unsupportedIn(sentence).map((run) => moved(run, -start))}
        />
        <span class="unseen"> ({labelOf(sentence, PLAIN_LABELS).name.toLowerCase()})</span>
      </span>,
    );
    at = Math.max(at, end);
  }
  return (
    <>
      <p class={`prose${paragraph.isHeading ? " heading" : ""}`} dir="auto">
        {pieces}
        {words(at, paragraph.end)}
      </p>
      <div class="margin">
        {paragraph.sentences.filter(isShown).map((sentence) => (
          <Note key={sentence.start} {...{ sentence, details }} text={words(sentence.start, sentence.end)} />
        ))}
      </div>
    </>
  );
}

function Note({ sentence, text, details }: { sentence: Judged; text: string; details: Details }) {
  const { may } = useSession();
  const { verdict, correction, claim } = sentence;
  const quote =
    (correction && sentence.evidence.find(({ stance }) => stance === "refutes")) ||
    (leadQuote(sentence) ?? sentence.evidence[0]);
  const overall = claim && details.overall_verdicts[claim.claim_id];
  const isUndecidedClaim = verdict === "unverified" && claim?.verdict === "unverified";
  const explanation = isUndecidedClaim && !isPartly(sentence) ? claim.explanation : sentence.explanation;
  return (
    <div class={`aside ${verdict}`}>
      <p class="ruling">
        <Chip of={isUndecidedClaim && isPartly(claim) ? claim : sentence} />
        {claim?.review && <span class="chip person">Editor’s verdict</span>}
        {claim && <span class="faint">{["Key claim", claim.speaker, placeIn(claim)].filter(Boolean).join(" · ")}</span>}
      </p>
      <p class="note">{explanation || (!isPartly(sentence) && "No other report of this story has this.")}</p>
      <NotConfirmed
        {...{ text, explanation }}
        unsupported={unsupportedIn(sentence).map((run) => moved(run, -sentence.start))}
      />
      {quote && (
        <Quote evidence={quote}>
          <WithMark text={quote.quote} words={correction?.source_says} />
        </Quote>
      )}
      {isUndecidedClaim && <WhatWouldHelp verdict={claim} />}
      {claim && overall && overall !== claim.verdict && (
        <p class="faint">
          The claim’s own page says {overall}. A report leaves out this article, and others that make the same claim,
          since nothing may vouch for itself. That page counts all the evidence, and every story that has the claim.
        </p>
      )}
      {claim && may("reader") && (
        <p>
          <a href={link("claims", claim.claim_id)}>Open the claim</a>
        </p>
      )}
    </div>
  );
}

function Score({ report, steps }: { report: Summary; steps: Details["score_steps"] }) {
  const tint =
    report.counts.refuted > 0 ? "refuted" : report.counts.mixed > 0 || report.trust_score < 60 ? "mixed" : "supported";
  return (
    <section class="card score" aria-label="Summary">
      <div class={`grading ${report.rated ? tint : "unverified"}`}>
        {report.rated && (
          <span class="grade" role="img" aria-label={`Grade ${report.grade}`}>
            {report.grade}
          </span>
        )}
        <div>
          <strong>{report.rated ? `${report.trust_score} out of 100` : "Not rated"}</strong>
          {report.rated && report.grade_limit && (
            <p class="faint">The grade is no higher because {report.grade_limit}.</p>
          )}
          {!report.rated && (
            <p class="faint">
              {report.not_checked
                ? `Nothing was checked: ${report.not_checked}.`
                : "Too little was decided. That says nothing for or against the article."}
            </p>
          )}
        </div>
      </div>
      <dl class="totals">
        {VERDICTS.map((label) => (
          <div class={label}>
            <dt>
              <span class={`sentence ${label}`}>{PLAIN_LABELS[label].name}</span>
            </dt>
            <dd>{report.counts[label]}</dd>
          </div>
        ))}
      </dl>
      <p class="faint whole">
        {report.compared_with.length > 0
          ? `Compared with ${listed(report.compared_with)}.`
          : report.not_compared && `Not compared with other reports: ${report.not_compared}. ${report.looked_at ?? ""}`}
      </p>
      {report.rated && (
        <details class="whole">
          <summary>How the score came about</summary>
          <table class="sums">
            {steps.map(({ reason, points }, place) => (
              <tr>
                <th scope="row">{reason}</th>
                <td>{points.toLocaleString([], { signDisplay: place ? "always" : "auto" })}</td>
              </tr>
            ))}
            <tr>
              <th scope="row">
                <strong>Score</strong>
              </th>
              <td>
                <strong>{report.trust_score}</strong>
              </td>
            </tr>
          </table>
          <p class="faint">
            Only the key claims and the discrepancies count. A refuted one costs up to 25 and a mixed one up to 15, by
            how sure its verdict is.
          </p>
        </details>
      )}
    </section>
  );
}
