// The sentences that the story's other reports confirm or dispute, beyond the key claims.

import { type Entry, type Sentence, unclaimed } from "../model/entry";
import { count, isPartly, unsupportedIn } from "../../shared/wording";
import { Chip, Corrected, NotConfirmed, Quote } from "../../shared/parts";

/** A discrepancy is shown as soon as it is found. Its claim's card then takes its place. */
export function Discrepancies({ entry }: { entry: Entry }) {
  const flagged = unclaimed(entry).filter((sentence) => sentence.verdict !== "supported" && !isPartly(sentence));
  return flagged.map((sentence) => (
    <li key={sentence.start} class={`card ${sentence.verdict}`}>
      <p class="ruling">
        <Chip of={sentence} />
      </p>
      <Compared sentence={sentence} />
    </li>
  ));
}

export function Confirmed({ entry, partly }: { entry: Entry; partly?: boolean }) {
  const confirmed = unclaimed(entry).filter((sentence) =>
    partly ? isPartly(sentence) : sentence.verdict === "supported",
  );
  if (confirmed.length === 0) return null;
  return (
    <details class="card">
      <summary>
        {count(confirmed.length, entry.kind === "links" ? "fact" : "more fact")} {partly && "partly "}confirmed by{" "}
        {entry.against ? "the other tab" : entry.kind === "links" ? "its links" : "other reports"}
      </summary>
      <ul class="sentences">
        {confirmed.map((sentence) => (
          <li key={sentence.start}>
            <Compared sentence={sentence} />
          </li>
        ))}
      </ul>
    </details>
  );
}

function Compared({ sentence }: { sentence: Sentence }) {
  return (
    <>
      <p dir="auto">
        <Corrected text={sentence.anchor.words} unsupported={unsupportedIn(sentence)} />
      </p>
      <p class="faint" dir="auto">
        {sentence.explanation}
      </p>
      <NotConfirmed
        text={sentence.anchor.words}
        unsupported={unsupportedIn(sentence)}
        explanation={sentence.explanation}
      />
      {sentence.lead && <Quote evidence={sentence.lead} />}
    </>
  );
}
