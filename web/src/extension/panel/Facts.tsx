// The report's figures, set out like a nutrition label.

import type { Label } from "../../shared/types";
import { type Alert, countsOf, type Entry, type Summary } from "../model/entry";
import { count, PLAIN_LABELS, spaced } from "../../shared/wording";
import { tally, tintOf } from "../model/wording";

export function Facts({ entry, summary }: { entry: Entry; summary: Summary }) {
  const { claims, article } = entry;
  const counts = countsOf(entry);
  const facts = counts.supported + counts.refuted + counts.mixed + counts.unverified;
  return (
    <section class="facts" aria-label="Trust facts">
      <h2>Trust facts</h2>
      <div class={`score ${tintOf(entry)}`}>
        {summary.rated && (
          <span class="grade" role="img" aria-label={`Grade ${summary.grade}`}>
            {summary.grade}
          </span>
        )}
        <div>
          <strong>{summary.rated ? `${summary.trust_score} out of 100` : "Not rated"}</strong>
          <p class="faint">
            {summary.rated
              ? `From ${count(claims.length, "key claim")}. Any that is not supported lowers the score, as tone alerts do.`
              : "Too little was decided. That says nothing for or against the article."}
          </p>
          {summary.rated && summary.grade_limit && (
            <p class="faint">The grade is no higher because {summary.grade_limit}.</p>
          )}
        </div>
      </div>
      <dl>
        <Row name="Facts checked" value={facts} />
        {facts > 0 &&
          (Object.keys(PLAIN_LABELS) as Label[]).map((label) => (
            <Row sub={label} name={PLAIN_LABELS[label].name} value={counts[label]} />
          ))}
        <Row name="Tone alerts" value={summary.alerts.length} />
      </dl>
      {!!summary.compared_with.length && (
        <p class="faint">Compared with {new Intl.ListFormat("en").format(summary.compared_with)}.</p>
      )}
      {summary.partial && <p class="faint">Only part of the article could be read.</p>}
      {article && <p class="faint">{onlyText(article)}</p>}
    </section>
  );
}

export function Links({ entry, summary }: { entry: Entry; summary: Summary }) {
  const dead = summary.sources.filter((source) => source.error);
  return (
    <section class="card" aria-label="Its links">
      <h2 dir="auto">{entry.against ? `Against “${entry.against}”` : "Against its links"}</h2>
      <p>{tally(entry)}.</p>
      <p class="faint">
        {entry.against
          ? "Where the two differ, either may be wrong."
          : `${count(summary.sources.length - dead.length, "page")} read. A sentence with a link answers to that page alone.`}
      </p>
      {dead.map(({ error }) => (
        <p class="problem">Dead link: {error}.</p>
      ))}
    </section>
  );
}

export function onlyText({ images, videos }: { images: number; videos: number }): string {
  const media = [images > 0 && count(images, "image"), videos > 0 && count(videos, "video")].filter(Boolean);
  return `Only text is checked${media.length > 0 ? `, not the ${media.join(" or ")}` : ""}.`;
}

function Row({ name, value, sub }: { name: string; value: number | string; sub?: Label }) {
  return (
    <div class={sub && `sub ${sub}`}>
      <dt>
        {sub && <span aria-hidden="true">{PLAIN_LABELS[sub].sign}</span>}
        {name}
      </dt>
      <dd>{value}</dd>
    </div>
  );
}

export function Tone({ alerts }: { alerts: Alert[] }) {
  if (alerts.length === 0) return null;
  return (
    <section class="card" aria-label="Tone alerts">
      <h2>Tone alerts</h2>
      <p class="faint">These are about wording, and not about what is true.</p>
      {alerts.map(({ kind, severity, words }) => (
        <p dir="auto">
          <span class="chip mixed">
            {spaced(kind)}
            {severity && ` · ${severity}`}
          </span>{" "}
          “{words}”
        </p>
      ))}
    </section>
  );
}
