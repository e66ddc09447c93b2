// One claim: the evidence first, and then what was made of it.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Evidence } from "../gateway/types";
import type { Claim, Entry } from "../model/entry";
import { aroundFault, count, day, hostOf, LABELS, leadQuote, nearestQuote, percent, spaced } from "../model/wording";
import { askTab, askWorker } from "../platform/messages";
import { useAction } from "./hooks";
import { Chip, Diagnostics, Dotted, Outside, Problem } from "./parts";

const STANCES = { supports: "For", refutes: "Against", neutral: "Related" };
const LEANINGS = { supported: "Leans for, but does not settle it", refuted: "Leans against, but does not settle it" };
const NOTHING_YET = "Nothing found so far confirms or contradicts this. It is checked again when new evidence comes.";

interface Props {
  entry: Entry;
  claim: Claim;
  /** The tab that shows its page, if one does. */
  tabId: number | null;
  /** When its highlight was last clicked. */
  focusedAt: number | null;
}

export function Card({ entry, claim, tabId, focusedAt }: Props) {
  const card = useRef<HTMLLIElement>(null);
  const [run, problem] = useAction();
  const [disputing, setDisputing] = useState(false);
  useEffect(() => {
    if (!focusedAt) return;
    card.current?.scrollIntoView({ block: "center" });
    card.current?.focus({ preventScroll: true });
  }, [focusedAt]);

  const lead = leadQuote(claim) ?? nearestQuote(claim);
  const others = claim.evidence.filter((one) => one !== lead);
  const [before, fault, after] = claim.correction ? aroundFault(claim.claim, claim.correction) : [claim.claim];
  const reveal = async (tab: number) => {
    const found = await askTab(tab)("reveal", entry.id, claim.claim_id).catch(() => false);
    if (!found) throw new Error("These words are no longer in the page.");
  };
  return (
    <li ref={card} class={`card claim ${claim.verdict}`} tabIndex={-1} aria-current={focusedAt ? "true" : undefined}>
      <h3 dir="auto">{before}{fault && <mark>{fault}</mark>}{after}</h3>
      {claim.correction && claim.correction.source_says !== lead?.quote && <p class="correction" dir="auto">The source has “{claim.correction.source_says}”.</p>}
      <Dotted parts={(claim.context ?? []).map(({ words, meaning }) => `“${words}” is ${meaning}`)} />
      <Dotted parts={[claim.speaker && `Said by ${claim.speaker}`, claim.claim_date && `as of ${day(claim.claim_date)}`]} />
      {lead && <Quote evidence={lead} stance={claim.leaning ? LEANINGS[claim.leaning] : undefined} />}
      <Ruling claim={claim} inStory={Boolean(entry.summary?.compared_with?.length)} />
      {(others.length > 0 || claim.diagnostics.length > 0) && (
        <details>
          <summary>{others.length > 0 ? count(others.length, lead ? "more passage" : "related passage") : "What failed"}</summary>
          {others.map((one) => <Quote evidence={one} stance={STANCES[one.stance]} />)}
          <Diagnostics failures={claim.diagnostics} />
        </details>
      )}
      <div class="actions">
        {tabId !== null && claim.anchor && <button class="link" onClick={() => run(reveal(tabId))}>Show in page</button>}
        {entry.disputed.includes(claim.claim_id) ? (
          <span class="faint">Sent to the desk</span>
        ) : (
          <button class="link" aria-expanded={disputing} onClick={() => setDisputing(!disputing)}>Dispute</button>
        )}
      </div>
      {disputing && (
        <Dispute send={(note) => run(askWorker("dispute", entry.id, claim.claim_id, note).then(() => setDisputing(false)))} />
      )}
      <Problem>{problem}</Problem>
    </li>
  );
}

export function Quote({ evidence, stance }: { evidence: Evidence; stance?: string }) {
  const { url, title, tier, credit } = evidence;
  const link = <Outside url={url}>{title || hostOf(url) || "Untitled"}</Outside>;
  return (
    <figure class={evidence.stance}>
      <blockquote dir="auto">{evidence.quote}</blockquote>
      <figcaption>
        <Dotted parts={[stance, link, title && hostOf(url), day(evidence.published_at), tier !== "unknown" && tier, credit]} />
      </figcaption>
    </figure>
  );
}

function Ruling({ claim, inStory }: { claim: Claim; inStory: boolean }) {
  const { review, verdict, change, degraded, fallacies } = claim;
  const undecided = verdict === "unverified";
  return (
    <>
      <p class="ruling">
        <Chip label={verdict} />
        {review ? (
          <span class="chip person">Editor’s verdict</span>
        ) : (
          <span class="faint">Automatic{undecided ? "" : ` · ${percent(claim.confidence)} confidence`}</span>
        )}
      </p>
      {review ? (
        <p dir="auto">“{review.note}”{review.reviewer && ` — ${review.reviewer}`}</p>
      ) : (
        <p>{undecided && claim.evidence.length === 0 ? NOTHING_YET : claim.explanation}</p>
      )}
      {review?.flagged && <p class="faint">Contrary evidence has come since this review.</p>}
      {change && change.previous !== verdict && <p class="change">Revised from “{LABELS[change.previous].name}”.</p>}
      {degraded.length > 0 && <p class="faint">Unavailable for this check: {degraded.join(", ")}.</p>}
      {claim.standalone === false && !inStory && (
        <p class="faint">This claim leans on the rest of the article{undecided ? "." : ", so see that its evidence is about the same thing."}</p>
      )}
      {fallacies.length > 0 && <p class="ruling">{fallacies.map((name) => <span class="chip mixed">Wording: {spaced(name)}</span>)}</p>}
    </>
  );
}

function Dispute({ send }: { send: (note: string) => void }) {
  const [note, setNote] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    send(note);
  };
  return (
    <form onSubmit={submit}>
      <label>
        What is wrong with this verdict?
        <textarea required maxLength={2000} rows={2} value={note} onInput={(event) => setNote(event.currentTarget.value)} />
      </label>
      <p class="faint">The server’s editors will see your note, the claim and the page’s address.</p>
      <button>Send to the desk</button>
    </form>
  );
}
