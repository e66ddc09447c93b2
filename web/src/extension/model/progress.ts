// How news from the server changes an entry. Any of it may come twice, or late.

import type { ArticleVerdict, Check, Report, SentenceVerdict, StreamEvent, Verdict } from "../../shared/types";
import { asSentence, moved, unsupportedIn } from "../../shared/wording";
import { type Anchor, type Claim, type Entry, isActive, type Sentence } from "./entry";

const CONTEXT_CHARACTERS = 60;

export function withEvent(entry: Entry, event: StreamEvent): Entry {
  switch (event.type) {
    case "check.progress": {
      const { state, stage, step, coverage = entry.coverage, preview, sentences = preview } = event.data;
      if (state === "cancelled") return { ...cancelled(entry), cancelOwed: false };
      if (!isActive(entry)) return entry;
      const compared = sentences && entry.request?.text ? { sentences: decided(sentences, entry.request.text) } : {};
      return { ...entry, ...compared, coverage, state, stage, step: step?.summary ?? null };
    }
    case "verdict":
      if (entry.request?.claim) return done(withVerdict(entry, event.data));
      // The server revises no verdict of a check that was stopped, so none is kept.
      return isActive(entry) || entry.state === "done" ? withVerdict(entry, event.data, entry.request?.text) : entry;
    case "report":
      return withReport(entry, event.data);
    case "check.failed":
      return failed(entry, event.data.error);
    default:
      return entry;
  }
}

export function withCheck(entry: Entry, check: Check): Entry {
  if (check.report) return withReport(entry, check.report);
  const next = check.verdicts.reduce((so, one) => withVerdict(so, one, entry.request?.text), entry);
  if (check.state === "done") return done(next);
  if (check.state === "failed") return failed(entry, check.error ?? "the check failed");
  if (check.state === "cancelled") return { ...cancelled(entry), cancelOwed: false };
  return isActive(entry) ? { ...next, state: check.state, coverage: check.coverage } : entry;
}

export function failed(entry: Entry, reason: string): Entry {
  const error = asSentence(reason);
  return isActive(entry) ? { ...entry, state: "failed", error, claims: [], sentences: [] } : entry;
}

export const cancelled = (entry: Entry): Entry =>
  isActive(entry)
    ? { ...entry, state: "cancelled", cancelOwed: entry.checkId !== null, claims: [], sentences: [] }
    : entry;

/** Also when it was cancelled too late to stop. */
const done = (entry: Entry): Entry => ({ ...entry, state: "done", request: null, cancelOwed: false, error: null });

function withReport(entry: Entry, { text, claims, sentences, tone, fallacies, ...report }: Report): Entry {
  if (entry.summary && Date.parse(entry.summary.checked_at) > Date.parse(report.checked_at)) return entry;
  const alerts = [...tone, ...fallacies.map((one) => ({ ...one, severity: null }))].map((one) => ({
    kind: one.kind,
    severity: one.severity,
    words: anchorIn(text, one.start, one.end).words,
  }));
  const judged = claims.reduce((so, one) => withVerdict(so, one, text), entry);
  return done({ ...judged, sentences: decided(sentences, text), summary: { ...report, alerts } });
}

function decided(sentences: SentenceVerdict[], text: string): Sentence[] {
  return sentences.flatMap(({ start, end, verdict, explanation, evidence, correction, unsupported: runs }) => {
    const unsupported = verdict ? unsupportedIn({ verdict, start, end, unsupported: runs }) : [];
    if (!verdict || (verdict === "unverified" && unsupported.length === 0)) return [];
    const fault = correction && anchorIn(text, correction.start, correction.end);
    return {
      start,
      end,
      anchor: anchorIn(text, start, end),
      verdict,
      explanation,
      lead: evidence[0] ?? null,
      fault,
      unsupported: unsupported.map((run) => moved(run, -start)),
    };
  });
}

function withVerdict(entry: Entry, verdict: Verdict | ArticleVerdict, text?: string | null): Entry {
  const old = entry.claims.find((one) => one.claim_id === verdict.claim_id);
  if (old && old.revision > verdict.revision) return entry;
  const anchor =
    old?.anchor ??
    ("start" in verdict && text && entry.kind !== "image" ? anchorIn(text, verdict.start, verdict.end) : null);
  // At the start of a selection, only the page knows what came before.
  const claim: Claim = {
    ...verdict,
    anchor: anchor && { ...anchor, before: anchor.before || (entry.selection?.before ?? "") },
  };
  // A claim that is new to a finished check is a discrepancy with a report that came later.
  const changed = old ? old.verdict !== claim.verdict || !old.review !== !claim.review : entry.state === "done";
  const claims = [...entry.claims.filter((one) => one !== old), claim].sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  return { ...entry, claims, revised: entry.revised || changed };
}

/** The server counts code points, where JavaScript counts an emoji as two. */
function anchorIn(text: string, start: number, end: number): Anchor {
  const points = [...text];
  return {
    words: points.slice(start, end).join(""),
    before: points.slice(Math.max(0, start - CONTEXT_CHARACTERS), start).join(""),
  };
}
