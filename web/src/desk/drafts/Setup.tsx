// Where a draft is pasted or dropped, and its sources are gathered.

import { useState } from "preact/hooks";
import { Dotted, Problem } from "../../shared/parts";
import { count, hostOf } from "../../shared/wording";
import { call } from "../api";
import { asForm, FileDrop } from "../FileDrop";
import { Field, Form, Section } from "../parts";
import { asUrl } from "../wording";
import { type Draft, slice, type Source, withText } from "./model";
import type { Schemas } from "../../shared/types";

type Change = (change: (draft: Draft) => Draft) => void;

/** Files are read side by side, so one that is dropped while another is being read is not lost. */
export function useFiles() {
  const [reading, setReading] = useState(0);
  const [problems, setProblems] = useState<string[]>([]);
  const read = (files: File[], then: (read: Schemas["FileText"]) => void) => {
    setProblems([]);
    for (const file of files) {
      setReading((number) => number + 1);
      call("post", "/v1/read", { body: asForm(file) })
        .then((found) => {
          then(found);
          if (found.source.partial) throw new Error(`Only part of ${file.name} could be read.`);
        })
        .catch((error: Error) => setProblems((told) => [...told, error.message]))
        .finally(() => setReading((number) => number - 1));
    }
  };
  return { read, isBusy: reading > 0, problems };
}

export type Files = ReturnType<typeof useFiles>;

export function Setup({ draft, change, own, others }: { draft: Draft; change: Change; own: Files; others: Files }) {
  const add = (source: Source) => change((now) => ({ ...now, sources: [...now.sources, source] }));
  const remove = (source: Source) =>
    change((now) => ({ ...now, sources: now.sources.filter((other) => other !== source) }));
  const open = ({ source, links }: Schemas["FileText"]) =>
    change((now) => ({ ...now, title: source.title ?? "", text: source.text ?? "", links }));
  return (
    <div class="tiles">
      <div class="card">
        <Section title="The draft">
          <label class="field">
            Its text
            <textarea
              class="prose"
              rows={12}
              dir="auto"
              value={draft.text}
              onInput={({ currentTarget: { value } }) => change((now) => withText(now, value))}
            />
          </label>
          <FileDrop
            label="Or drop the draft"
            kinds="Word, PDF, Markdown or text"
            isBusy={own.isBusy}
            onFiles={(files) => own.read(files.slice(0, 1), open)}
          />
          {own.problems.map((problem) => (
            <Problem>{problem}</Problem>
          ))}
        </Section>
      </div>
      <div class="card">
        <Section title="Its sources">
          {draft.sources.length > 0 && (
            <ul class="rows">
              {draft.sources.map((source) => (
                <li class="spread">
                  <div>
                    <strong dir="auto">{nameOf(source)}</strong>
                    <Dotted parts={sizeOf(source)} />
                  </div>
                  <button type="button" aria-label={`Remove ${nameOf(source)}`} onClick={() => remove(source)}>
                    Remove
                  </button>
                </li>
              ))}
            </ul>
          )}
          <FileDrop
            label="Drop the sources"
            kinds="PDF, Word, pages, spreadsheets, transcripts, pictures, or ten minutes of sound"
            multiple
            isBusy={others.isBusy}
            onFiles={(files) => others.read(files, ({ source }) => add(source))}
          />
          {others.problems.map((problem) => (
            <Problem>{problem}</Problem>
          ))}
          <Form verb="Add the page" action={(field) => Promise.resolve(add({ url: asUrl(field("url").trim()) }))}>
            <Field label="A source’s address" name="url" />
          </Form>
          <details>
            <summary>Paste a source</summary>
            <Form
              verb="Add the text"
              layout="stacked"
              action={(field) => Promise.resolve(add({ title: field("title") || null, text: field("text") }))}
            >
              <Field label="Its name" name="title" required={false} />
              <label class="field">
                The source’s text
                <textarea name="text" rows={5} required />
              </label>
            </Form>
          </details>
          <label class="ticked">
            <input
              type="checkbox"
              checked={draft.followLinks}
              onChange={({ currentTarget: { checked } }) => change((now) => ({ ...now, followLinks: checked }))}
            />
            Also fetch the pages that the draft links to
          </label>
        </Section>
      </div>
    </div>
  );
}

const nameOf = ({ title, url, text, document_id }: Source) =>
  title || hostOf(url ?? null) || document_id || `${slice(text?.slice(0, 200) ?? "", 0, 40)}…`;

function sizeOf({ text, url, locators }: Source) {
  const pages = locators?.at(-1)?.page;
  return [pages && count(pages, "page"), text ? count(text.split(/\s+/).length, "word") : url];
}
