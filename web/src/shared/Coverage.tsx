// What stands around an article: other outlets' reports, and what they have that it lacks.

import { Dotted, Outside, Quote } from "./parts";
import type { Schemas } from "./types";
import { count, day } from "./wording";

export const HEADLINES_OFFER =
  "It downloads the world’s headlines from the GDELT Project and a few open outlets, some hundreds of megabytes a day, and keeps three days of them. " +
  "Articles are matched on the server, so none of their words leave it. A few reports are then fetched, which shows their publishers an interest in the event.";

export function Coverage({ found }: { found: Schemas["Coverage"][] }) {
  if (found.length === 0) return null;
  return (
    <section class="card" aria-label="Coverage">
      <h2>Also reported by</h2>
      {found.map(({ title, url, source, published_at, is_read }) => (
        <div>
          <p dir="auto">
            <Outside url={url}>{title || source || "Untitled"}</Outside>
          </p>
          <Dotted parts={[source, published_at && day(published_at), !is_read && "only the headline was read"]} />
        </div>
      ))}
      {found.some(({ credit }) => credit) && (
        <p class="faint">
          Found through <Outside url="https://www.gdeltproject.org/">the GDELT Project</Outside>.
        </p>
      )}
    </section>
  );
}

export function Omitted({ facts }: { facts: Schemas["Omission"][] }) {
  if (facts.length === 0) return null;
  return (
    <section class="card" aria-label="Left out">
      <h2>What this article leaves out</h2>
      {facts.map(
        ({ evidence: [quote], independent_sources }) =>
          quote && (
            <Quote
              evidence={{ ...quote, stance: "neutral" }}
              more={[`in ${count(independent_sources, "independent report")}`]}
            />
          ),
      )}
    </section>
  );
}
