// A reviewed claim, ready to publish.

import { save } from "../api";
import { link, useLoad } from "../hooks";
import { Copy, Loaded, Page, Section } from "../parts";

export function DraftPage({ id }: { id: string }) {
  const draft = useLoad("/v1/claims/{claim_id}/draft", { path: { claim_id: id } });
  return (
    <Page
      title="Draft fact-check"
      above={<a href={link("claims", id)}>Back to the claim</a>}
      lead="It is put together from your review and the stored quotes, and says nothing else."
    >
      <Loaded from={draft}>
        {({ changed_since, markdown, claim_review, correction_requests }) => (
          <>
            {changed_since && (
              <p class="card mixed correction" role="alert">
                {changed_since} This draft has only the quotes that were reviewed.{" "}
                <a href={link("claims", id)}>Review it again</a> before you publish.
              </p>
            )}
            <Piece title="The fact-check, in Markdown" text={markdown} file="fact-check.md" />
            {correction_requests.map(({ source, text }) => (
              <Piece
                title={`A request for a correction${source ? `, to ${source}` : ""}`}
                text={text}
                file="correction-request.txt"
              />
            ))}
            <Piece
              title="ClaimReview, for the page that publishes it"
              text={claim_review}
              file="claimreview.html"
              hint="Set its url to that page’s address."
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Piece({ title, text, file, hint }: { title: string; text: string; file: string; hint?: string }) {
  const actions = (
    <div class="actions">
      <Copy text={text} what={title} />
      <button aria-label={`Download ${file}`} onClick={() => save(new Blob([text]), file)}>
        Download
      </button>
    </div>
  );
  return (
    <Section title={title} aside={actions}>
      {hint && <p class="faint">{hint}</p>}
      <pre class="card">{text}</pre>
    </Section>
  );
}
