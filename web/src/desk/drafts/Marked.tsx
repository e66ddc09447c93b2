// A checked draft: each sentence marked, with its source's place beside it.

import { useState } from "preact/hooks";
import { Chip, Corrected, Outside, Quote } from "../../shared/parts";
import type { Label, Report, SentenceVerdict } from "../../shared/types";
import { asSentence, moved, placeIn, PLAIN_LABELS, unsupportedIn } from "../../shared/wording";
import { WithMark } from "../parts";
import { openIn, slice, wordsOf } from "./model";

export interface Editing {
  isBusy: boolean;
  replace: (start: number, end: number, words: string) => void;
  tick: (words: string, isOn: boolean) => void;
}

interface Props {
  report: Report;
  ticks: string[];
  /** Missing in the exported copy. */
  editing?: Editing;
}

export function Marked({ report, ticks, editing }: Props) {
  const left = openIn(report, ticks).length;
  return (
    <>
      <section class="card score" aria-label="Summary">
        <div class="stack">
          <strong role="status">
            {report.not_checked
              ? `Nothing was checked: ${report.not_checked}.`
              : left > 0
                ? `${left} to look at`
                : "Nothing is left to look at"}
          </strong>
          <p class="faint">
            Read against{" "}
            {report.sources
              .filter(({ error }) => !error)
              .map(({ title, url }, place) => [place > 0 && ", ", <Outside url={url}>{title}</Outside>])}
            {report.compared_with.length > 0 ? ", and nothing else." : "nothing."}
          </p>
        </div>
        <dl class="totals">
          {(["supported", "refuted", "unverified"] as const).map((label) => (
            <div class={label}>
              <dt>{PLAIN_LABELS[label].name}</dt>
              <dd>{report.counts[label]}</dd>
            </div>
          ))}
        </dl>
        {report.sources.map(
          ({ partial, title }) => partial && <p class="faint whole">Only part of {title} could be read.</p>,
        )}
        {report.sources.map(({ error }) => error && <p class="problem whole">Dead link: {asSentence(error)}</p>)}
      </section>
      <ol class="card lines" aria-label="Sentences">
        {report.sentences.map((sentence, place) => {
          const opens = slice(report.text, report.sentences[place - 1]?.end ?? sentence.start, sentence.start).includes(
            "\n",
          );
          return (
            <Line
              key={`${sentence.start} ${wordsOf(report, sentence)}`}
              {...{ report, sentence, ticks, editing, opens }}
            />
          );
        })}
      </ol>
    </>
  );
}

function Line({ report, sentence, ticks, editing, opens }: Props & { sentence: SentenceVerdict; opens: boolean }) {
  const { start, end, verdict, correction } = sentence;
  const words = wordsOf(report, sentence);
  const [typed, setTyped] = useState<string>();
  const save = (event: Event) => {
    event.preventDefault();
    if (editing?.isBusy) return;
    if (typed !== undefined && typed !== words) editing?.replace(start, end, typed);
    setTyped(undefined);
  };
  const unsupported = verdict ? unsupportedIn({ ...sentence, verdict }).map((run) => moved(run, -start)) : [];
  const isTicked = ticks.includes(words);
  return (
    <li class={`${verdict ?? ""}${opens ? " opens" : ""}`}>
      {typed === undefined ? (
        <p class="prose" dir="auto">
          <span class={verdict ? `sentence ${verdict}` : "around"}>
            <Corrected text={words} correction={correction && moved(correction, -start)} unsupported={unsupported} />
          </span>
          {editing && (
            <>
              {" "}
              <button type="button" class="small" aria-label={`Edit: ${words}`} onClick={() => setTyped(words)}>
                Edit
              </button>
            </>
          )}
        </p>
      ) : (
        <form class="stacked" onSubmit={save}>
          <textarea
            class="prose"
            aria-label="The sentence"
            dir="auto"
            rows={3}
            value={typed}
            ref={(area) => void (typed === words && area?.focus())}
            onInput={({ currentTarget: { value } }) => setTyped(value)}
          />
          <div class="actions">
            <button class="primary" aria-disabled={editing?.isBusy}>
              Save and check
            </button>
            <button type="button" onClick={() => setTyped(undefined)}>
              Cancel
            </button>
          </div>
        </form>
      )}
      {verdict === "supported" && <Places sentence={sentence} isOpen={!editing} />}
      {verdict && verdict !== "supported" && (
        <div class={`aside ${isTicked ? "person" : verdict}`}>
          <Finding sentence={{ ...sentence, verdict }} />
          {editing ? (
            <div class="spread">
              <label class="ticked">
                <input
                  type="checkbox"
                  checked={isTicked}
                  onChange={({ currentTarget: { checked } }) => editing.tick(words, checked)}
                />
                I have confirmed this
              </label>
              {correction?.source_says && (
                <button
                  type="button"
                  class="small"
                  disabled={editing.isBusy}
                  onClick={() => editing.replace(correction.start, correction.end, correction.source_says)}
                >
                  Use “{correction.source_says}”
                </button>
              )}
            </div>
          ) : (
            isTicked && (
              <p>
                <span class="chip person">✓ Confirmed by the checker</span>
              </p>
            )
          )}
        </div>
      )}
    </li>
  );
}

function Finding({ sentence }: { sentence: SentenceVerdict & { verdict: Label } }) {
  return (
    <>
      <p class="note">
        <Chip of={sentence} /> {sentence.explanation}
      </p>
      {sentence.evidence.slice(0, 2).map((quote) => (
        <Quote evidence={quote}>
          <WithMark text={quote.quote} words={sentence.correction?.source_says} />
        </Quote>
      ))}
    </>
  );
}

function Places({ sentence, isOpen }: { sentence: SentenceVerdict; isOpen: boolean }) {
  const places = new Set(
    sentence.evidence.map((quote) => [quote.title, placeIn(quote), quote.speaker].filter(Boolean).join(", ")),
  );
  return (
    <details open={isOpen}>
      <summary>
        <span class="chip supported">✓ Supported</span> {[...places].join("; ")}
      </summary>
      {sentence.evidence.map((quote) => (
        <Quote evidence={quote} />
      ))}
    </details>
  );
}
