// The button by which a private check's owner asks for live search.

import type { CheckDetails, CheckRequest, Verdict } from "./types";
import { listed, providerName } from "./wording";

interface Props {
  details: CheckDetails;
  verdicts: Verdict[];
  onSearch: (request: CheckRequest) => void;
}

export function SearchOffer({ details, verdicts, onSearch }: Props) {
  const open = verdicts.find(
    ({ verdict, status, review }) => !review && (verdict === "unverified" || status === "disputed"),
  );
  if (!open || details.unasked_providers.length === 0) return null;
  return (
    <section class="card" aria-label="Live search">
      <p>This check used only what the server has already read.</p>
      <p>
        <button onClick={() => onSearch({ ...subjectOf(details, open), model: open.model, search: true })}>
          Search {listed(details.unasked_providers.map(providerName))}
        </button>
      </p>
      <p class="faint">
        The words of each undecided claim are sent there, and the pages that are found join the evidence that everyone
        shares.
      </p>
    </section>
  );
}

function subjectOf({ article, claim }: CheckDetails, { claim_date }: Verdict): CheckRequest {
  if (!article) return { claim, claim_date };
  const { url, title, text, published_at, min_claims, as_claim, locators, transcribed_from } = article;
  return { url, title, text, published_at, min_claims, as_claim, locators, transcribed_from };
}
