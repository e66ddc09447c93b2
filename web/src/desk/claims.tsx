// A claim, as the lists and the results show it.

import type { ComponentChildren } from "preact";
import { Chip, Corrected, Dotted } from "../shared/parts";
import type { Verdict } from "../shared/types";
import { count, listed, unsupportedIn } from "../shared/wording";
import { link } from "./hooks";
import { useSession } from "./session";
import { ago } from "./wording";

/** Someone who is not signed in has no claim's page to go to. */
export function ClaimLink({ id, children }: { id: string; children: ComponentChildren }) {
  return useSession().may("reader") ? (
    <a class="claim" dir="auto" href={link("claims", id)}>
      {children}
    </a>
  ) : (
    <span class="claim" dir="auto">
      {children}
    </span>
  );
}

export function Reviewed({ isFlagged }: { isFlagged?: boolean }) {
  return <span class={`chip ${isFlagged ? "mixed" : "person"}`}>{isFlagged ? "Needs another look" : "Reviewed"}</span>;
}

export function ReviewChip({ verdict: { review, leaning } }: { verdict: Verdict }) {
  if (review) return <Reviewed isFlagged={review.flagged} />;
  return leaning && <span class="chip unverified">Leans {leaning}</span>;
}

export function VerdictRow({
  verdict,
  words,
  notes = [],
  isUnread,
}: {
  verdict: Verdict;
  words?: ComponentChildren;
  notes?: ComponentChildren[];
  isUnread?: boolean;
}) {
  return (
    <li class={`entry ${verdict.verdict}${isUnread ? " unread" : ""}`}>
      <div class="chips">
        <Chip of={verdict} />
        <ReviewChip verdict={verdict} />
      </div>
      <div class="stack">
        <ClaimLink id={verdict.claim_id}>
          {words ?? (
            <Corrected text={verdict.claim} correction={verdict.correction} unsupported={unsupportedIn(verdict)} />
          )}
        </ClaimLink>
        <p class="note">{verdict.explanation}</p>
        {verdict.change && <p class="change">{verdict.change.summary}</p>}
        <Dotted parts={[...notes, verdict.transcribed_from && "transcribed by machine", ago(verdict.checked_at)]} />
      </div>
    </li>
  );
}

/** For a claim with no verdict: what was looked at, and what would help. */
export function WhatWouldHelp({ verdict, isFromFeed }: { verdict: Verdict; isFromFeed?: boolean }) {
  const { overview, may } = useSession();
  if (verdict.verdict !== "unverified" || verdict.review) return null;
  const asked = [...new Set(verdict.trace.flatMap((step) => step.provider ?? []))];
  const answered = asked.filter((name) => !verdict.degraded.includes(name));
  const failed = asked.filter((name) => !answered.includes(name));
  const stored = [
    count(overview.documents, "document"),
    ...(overview.fact_checks > 0 ? [count(overview.fact_checks, "earlier fact-check")] : []),
  ];
  const web = () => {
    if (asked.length > 0)
      return [
        answered.length > 0 && `Searched ${listed(answered)}.`,
        failed.length > 0 && `Could not search ${listed(failed)}.`,
      ]
        .filter(Boolean)
        .join(" ");
    if (overview.providers.length === 0) return "Live search is off, so nothing else was asked.";
    return isFromFeed ? "Claims from feeds are not searched for on the web." : "The web was not searched.";
  };
  return (
    <dl class="help">
      <dt>Looked at</dt>
      <dd>
        {overview.documents + overview.fact_checks > 0 ? `The ${listed(stored)} in memory.` : "Memory, which is empty."}{" "}
        {web()}
      </dd>
      <dt>What would help</dt>
      <dd>
        {verdict.evidence.length > 0
          ? "An independent source that states this very fact, with its figures and dates."
          : "An independent source on this subject."}{" "}
        {may("editor") ? (
          <>
            <a href="#/documents">Add one</a>, and the claim is checked again by itself.
          </>
        ) : (
          "The claim is checked again by itself when one comes."
        )}
        {may("admin") && overview.offered_providers.some((name) => !overview.providers.includes(name)) && (
          <>
            {" "}
            Or <a href="#/welcome">turn on live search</a>.
          </>
        )}
        {may("admin") && overview.needs_contact && (
          <>
            {" "}
            <a href="#/welcome">Give Wikipedia a contact address</a>, which it asks for.
          </>
        )}
      </dd>
    </dl>
  );
}
