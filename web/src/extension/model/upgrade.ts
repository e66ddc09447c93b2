// Gives an entry that an earlier release stored the fields that have been added since.

import type { Evidence, Label } from "../../shared/types";
import type { Entry } from "./entry";

/** Raise it when an entry gains a field, and give that field its default below. */
export const FORMAT = 1;

const EVIDENCE = { series: [], page: null, at_seconds: null };
const CLAIM = { unsupported: [], context: [], correction: null };
const SENTENCE = { unsupported: [] };
const SUMMARY = {
  compared_with: [],
  not_compared: null,
  story_id: null,
  coverage: [],
  omitted: [],
  looked_at: null,
  sources: [],
};

const filled = <Stored extends object>(stored: Stored, defaults: object): Stored => ({ ...defaults, ...stored });
const quote = (evidence: Evidence) => filled(evidence, EVIDENCE);

export function upgraded(stored: Entry): Entry {
  const { claims, sentences, summary } = filled(stored, { sentences: [] });
  const having = (label: Label) => claims.filter((claim) => claim.verdict === label).length;
  const counts = {
    supported: having("supported"),
    refuted: having("refuted"),
    mixed: having("mixed"),
    unverified: having("unverified"),
  };
  return {
    ...stored,
    claims: claims.map((claim) => filled({ ...claim, evidence: claim.evidence.map(quote) }, CLAIM)),
    sentences: sentences.map((sentence) =>
      filled({ ...sentence, lead: sentence.lead && quote(sentence.lead) }, SENTENCE),
    ),
    summary: summary && filled(summary, { ...SUMMARY, counts }),
  };
}
