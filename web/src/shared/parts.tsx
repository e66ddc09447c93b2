// Small pieces that the desk and the extension share.

import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { Chart } from "./Chart";
import type { Correction, Diagnostic, Evidence, Words } from "./types";
import {
  aroundFault,
  day,
  hostOf,
  labelOf,
  LABELS,
  notConfirmed,
  placeIn,
  type Ruled,
  runsOf,
  spaced,
} from "./wording";

/** A reader is told "No evidence yet", where an editor knows the verdict by its own name. */
export const Labels = createContext(LABELS);

/** Where a quote can be read in its stored document, for someone who may open that. */
export const StoredAt = createContext<((evidence: Evidence) => string) | null>(null);

export function Chip({ of }: { of: Ruled }) {
  const { sign, name } = labelOf(of, useContext(Labels));
  return (
    <span class={`chip ${of.verdict}`}>
      <span aria-hidden="true">{sign}</span> {name}
    </span>
  );
}

/** A link if the address is on the web. Any other, such as javascript:, is left as words. */
export function Outside({ url, children }: { url: string | null; children: ComponentChildren }) {
  if (!url || !/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

export function Dotted({ parts }: { parts: ComponentChildren[] }) {
  const shown = parts.filter(Boolean);
  return shown.length > 0 ? <p class="faint">{shown.map((part, place) => [place > 0 && " · ", part])}</p> : null;
}

export function Problem({ children }: { children: string | null | undefined }) {
  return children ? (
    <p class="problem" role="alert">
      {children}
    </p>
  ) : null;
}

/** A claim, with the words at fault marked, or else those that no source has. */
export function Corrected({
  text,
  correction,
  unsupported = [],
}: {
  text: string;
  correction?: Correction | null;
  unsupported?: Words[];
}) {
  if (unsupported.length > 0) {
    return (
      <>
        {runsOf(text, unsupported).map(({ words, isConfirmed }) =>
          isConfirmed ? (
            <span class="confirmed">{words}</span>
          ) : (
            <mark class="unsupported" title="No source has this">
              {words}
            </mark>
          ),
        )}
      </>
    );
  }
  const [before, fault, after] = correction ? aroundFault(text, correction) : [text];
  return (
    <>
      {before}
      {fault && (before || after ? <mark>{fault}</mark> : fault)}
      {after}
    </>
  );
}

export function NotConfirmed({
  text,
  unsupported,
  explanation,
}: {
  text: string;
  unsupported: Words[];
  explanation: string;
}) {
  return <Dotted parts={[notConfirmed(text, unsupported, explanation)]} />;
}

interface QuoteProps {
  evidence: Evidence;
  stance?: string;
  /** The quote as it is to be drawn, if not plainly. */
  children?: ComponentChildren;
  more?: ComponentChildren[];
}

export function Quote({ evidence, stance, children, more = [] }: QuoteProps) {
  const { url, title, tier, credit } = evidence;
  const isGiven = evidence.document_id.startsWith("given-");
  const storedAt = useContext(StoredAt);
  const link = (
    <Outside url={url && evidence.page && !url.includes("#") ? `${url}#page=${evidence.page}` : url}>
      {title || hostOf(url) || "Untitled"}
    </Outside>
  );
  const stored = storedAt && !isGiven && (
    <a href={storedAt(evidence)}>{evidence.working ? "Stored table" : "Stored text"}</a>
  );
  return (
    <figure class={evidence.stance}>
      <blockquote dir="auto">{children ?? evidence.quote}</blockquote>
      <Chart lines={evidence.series} />
      {evidence.stance === "neutral" && evidence.working && <p class="faint">{evidence.working}</p>}
      <figcaption>
        <Dotted
          parts={[
            stance,
            evidence.speaker,
            link,
            placeIn(evidence),
            evidence.transcribed_from && "transcribed by machine",
            title && hostOf(url),
            !evidence.working && (evidence.published_at || !isGiven) && day(evidence.published_at),
            tier !== "unknown" && tier,
            credit,
            ...more,
            stored,
          ]}
        />
      </figcaption>
    </figure>
  );
}

export function Diagnostics({ failures }: { failures: Diagnostic[] }) {
  return failures.map((one) => (
    <Dotted
      parts={[
        `${one.model}: ${one.message}`,
        `${spaced(one.fault)} at “${one.stage}”`,
        one.status && `HTTP ${one.status}`,
        one.retry_after && `retry after ${Math.ceil(one.retry_after)} s`,
        one.request_id && `request ${one.request_id}`,
      ]}
    />
  ));
}
