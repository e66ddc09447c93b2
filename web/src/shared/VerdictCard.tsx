// What a claim's card holds: the evidence first, and then what was made of it.

import type { ComponentChildren } from "preact";
import { Chip, Corrected, Diagnostics, Dotted, NotConfirmed, Quote } from "./parts";
import type { ArticleVerdict, Verdict } from "./types";
import {
  count,
  day,
  leadQuote,
  nearestQuote,
  percent,
  placeIn,
  PLAIN_LABELS,
  spaced,
  STANCES,
  TRANSCRIBED,
  unsupportedIn,
} from "./wording";

const LEANINGS = { supported: "Leans for, but does not settle it", refuted: "Leans against, but does not settle it" };

export type AnyVerdict = Verdict & Partial<ArticleVerdict>;

interface Props {
  claim: AnyVerdict;
  /** In place of the claim's words as they are. */
  heading?: ComponentChildren;
  /** In place of the gateway's explanation. */
  explanation?: string;
  inStory?: boolean;
}

export function VerdictCard({ claim, heading, explanation, inStory = true }: Props) {
  const lead = leadQuote(claim) ?? nearestQuote(claim);
  const others = claim.evidence.filter((one) => one !== lead);
  const says = claim.correction?.source_says;
  return (
    <>
      <h3 dir="auto">
        {heading ?? <Corrected text={claim.claim} correction={claim.correction} unsupported={unsupportedIn(claim)} />}
      </h3>
      {says && says !== lead?.quote && (
        <p class="correction" dir="auto">
          The source has “{says}”.
        </p>
      )}
      <Particulars claim={claim} />
      {lead && <Quote evidence={lead} stance={claim.leaning ? LEANINGS[claim.leaning] : undefined} />}
      <Ruling {...{ claim, explanation, inStory }} />
      {(others.length > 0 || claim.diagnostics.length > 0) && (
        <details>
          <summary>
            {others.length > 0 ? count(others.length, lead ? "more passage" : "related passage") : "What failed"}
          </summary>
          {others.map((one) => (
            <Quote evidence={one} stance={STANCES[one.stance]} />
          ))}
          <Diagnostics failures={claim.diagnostics} />
        </details>
      )}
    </>
  );
}

export function Particulars({ claim }: { claim: AnyVerdict }) {
  return (
    <>
      <Dotted parts={claim.context.map(({ words, meaning }) => `“${words}” is ${meaning}`)} />
      <Dotted
        parts={[
          claim.speaker && `Said by ${claim.speaker}`,
          placeIn(claim),
          claim.claim_date && `as of ${day(claim.claim_date)}`,
        ]}
      />
      {claim.transcribed_from && <p class="faint">{TRANSCRIBED[claim.transcribed_from]}</p>}
    </>
  );
}

export function Ruling({ claim, explanation, inStory = true }: Props) {
  const { review, verdict, change, degraded, fallacies } = claim;
  const undecided = verdict === "unverified";
  return (
    <>
      <p class="ruling">
        <Chip of={claim} />
        {review ? (
          <span class="chip person">Editor’s verdict</span>
        ) : (
          <span class="faint">Automatic{undecided ? "" : ` · ${percent(claim.confidence)} confidence`}</span>
        )}
      </p>
      {review ? (
        <p class="note" dir="auto">
          “{review.note}”{review.reviewer && ` — ${review.reviewer}`}
        </p>
      ) : (
        <p>{explanation ?? claim.explanation}</p>
      )}
      <NotConfirmed
        text={claim.claim}
        unsupported={unsupportedIn(claim)}
        explanation={explanation ?? claim.explanation}
      />
      {review?.flagged && <p class="faint">The evidence has changed since this review.</p>}
      {change && change.previous !== verdict && (
        <p class="change">Revised from “{PLAIN_LABELS[change.previous].name}”.</p>
      )}
      {degraded.length > 0 && <p class="faint">Unavailable for this check: {degraded.join(", ")}.</p>}
      {claim.standalone === false && !inStory && (
        <p class="faint">
          This claim leans on the rest of the article
          {undecided ? "." : ", so see that its evidence is about the same thing."}
        </p>
      )}
      {fallacies.length > 0 && (
        <p class="ruling">
          {fallacies.map((name) => (
            <span class="chip mixed">Wording: {spaced(name)}</span>
          ))}
        </p>
      )}
    </>
  );
}
