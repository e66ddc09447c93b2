// The ways in which evidence is added: a page, a text, files and feeds.

import { useRef, useState } from "preact/hooks";
import { HEADLINES_OFFER } from "../shared/Coverage";
import type { Schemas } from "../shared/types";
import { asSentence, count } from "../shared/wording";
import { call } from "./api";
import { asForm, FileDrop } from "./FileDrop";
import { useAction } from "./hooks";
import { Field, type Fields, Form, Outcome } from "./parts";
import { useSession } from "./session";
import { asUrl } from "./wording";

interface Props {
  /** Called once something has been added. */
  then: () => Promise<unknown>;
}

function summary({ added, replaced, unchanged, failed, problems, notes }: Schemas["Added"]): string {
  const parts = [added > 0 && `Added ${count(added, "document")}.`, replaced > 0 && `Replaced ${count(replaced, "document")}.`, unchanged > 0 && `${count(unchanged, "document")} ${unchanged === 1 ? "was" : "were"} there already.`];
  return [...parts, failed > 0 && `${count(failed, "row")} could not be read. ${asSentence(problems[0] ?? "")}`, ...notes].filter(Boolean).join(" ");
}

async function addDocuments(body: { url?: string; text?: string; title?: string } | FormData, then: Props["then"]): Promise<string> {
  const added = await call("post", "/v1/documents", { body });
  await then();
  return summary(added);
}

export function AddPage({ then }: Props) {
  return (
    <Form verb="Add page" action={(field) => addDocuments({ url: asUrl(field("url").trim()) }, then)}>
      <Field label="The address of a page" name="url" inputMode="url" placeholder="example.org/report" />
    </Form>
  );
}

export function AddText({ then }: Props) {
  const add = (field: Fields) => addDocuments({ text: field("text"), title: field("title"), url: field("url").trim() ? asUrl(field("url").trim()) : undefined }, then);
  return (
    <Form verb="Add text" layout="stacked" action={add}>
      <label class="field">The text<textarea name="text" rows={3} required /></label>
      <div class="pair">
        <Field label="Its title" name="title" />
        <Field label="Its address, if it has one" name="url" inputMode="url" required={false} />
      </div>
    </Form>
  );
}

export function AddFiles({ then }: Props) {
  const acting = useAction();
  const [problems, setProblems] = useState<string[]>([]);
  const upload = (files: File[]) =>
    void acting.run(async () => {
      const told: string[] = [];
      setProblems([]);
      for (const file of files) {
        await addDocuments(asForm(file), then).then(
          (said) => told.push(`${file.name}: ${said}`),
          (error: Error) => setProblems((earlier) => [...earlier, error.message]),
        );
      }
      return told.join("\n");
    });
  return (
    <div class="stack">
      <FileDrop label="Drop files here" kinds="PDF, Word, text, saved pages, subtitles, recordings, pictures, CSV, XLSX or JSON Lines" isBusy={acting.isBusy} multiple onFiles={upload} />
      <Outcome of={acting} />
      {problems.map((problem) => <p class="problem" role="alert">{problem}</p>)}
    </div>
  );
}

export function AddFeeds({ then }: Props) {
  const acting = useAction();
  const picker = useRef<HTMLInputElement>(null);
  const [failures, setFailures] = useState<string[]>([]);
  const addOne = async (field: Fields) => {
    const before = await call("get", "/v1/feeds");
    const feed = await call("post", "/v1/feeds", { body: { url: field("url").trim(), transcribe: Boolean(field("transcribe")), headlines: Boolean(field("headlines")) } });
    await then();
    const name = feed.title || feed.url;
    return before.some(({ id }) => id === feed.id) ? `You already follow ${name}. It is being read again now.` : `Following ${name}.`;
  };
  const addMany = (subscribe: () => Promise<Schemas["Subscribed"]>) =>
    void acting.run(async () => {
      setFailures([]);
      const { added, failed } = await subscribe().finally(() => picker.current && (picker.current.value = ""));
      setFailures(failed);
      await then();
      return `Following ${count(added.length, "feed")} from the list.`;
    });
  const importList = (file?: File) => file && addMany(async () => call("post", "/v1/feeds/import", { body: { base64: await base64Of(file) } }));
  return (
    <div class="stack">
      <Form verb="Add feed" action={addOne}>
        <Field label="The address of a feed, or of a site" name="url" inputMode="url" />
        <label class="ticked beside"><input type="checkbox" name="transcribe" />Transcribe its episodes</label>
        <label class="ticked beside"><input type="checkbox" name="headlines" />Headlines only</label>
      </Form>
      <div class="actions">
        <button type="button" onClick={() => addMany(() => call("post", "/v1/feeds/starter"))}>Add the starter list</button>
        <button type="button" onClick={() => picker.current?.click()}>Import OPML</button>
        <input ref={picker} type="file" accept=".opml,.xml" hidden onChange={(event) => importList(event.currentTarget.files?.[0])} />
        {acting.isBusy && <span class="faint">Reading each feed…</span>}
      </div>
      <Outcome of={acting} />
      {failures.length > 0 && (
        <details>
          <summary class="problem">{count(failures.length, "feed")} could not be read</summary>
          {failures.map((why) => <p class="faint">{asSentence(why)}</p>)}
        </details>
      )}
    </div>
  );
}

export function HeadlinesOffer({ then }: { then?: Props["then"] }) {
  const { overview, refresh, may } = useSession();
  const turnOn = async () => void (await call("post", "/v1/feeds/headlines").then(refresh).then(then));
  return (
    <>
      <p class="faint">With headlines, a checked article finds other outlets’ reports by itself. {HEADLINES_OFFER}</p>
      {overview.follows_headlines ? <p class="told" role="status">Headlines are on.</p> : may("editor") ? <Form verb="Turn on headlines" action={turnOn}>{null}</Form> : <p>An editor can turn them on.</p>}
    </>
  );
}

export function FactChecksOffer({ then }: { then?: Props["then"] }) {
  const { overview, refresh } = useSession();
  const follow = async () => void (await call("post", "/v1/feeds/fact-checks").then(refresh).then(then));
  return (
    <>
      <p class="faint">Data Commons lists about 94,000 published fact-checks, in a file of 200 MB that is fetched daily. Only known fact-checkers’ ratings decide a verdict.</p>
      {overview.follows_fact_checks ? <p class="told" role="status">Earlier fact-checks are followed.</p> : <Form verb="Follow fact-checks" action={follow}>{null}</Form>}
    </>
  );
}

async function base64Of(file: File): Promise<string> {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}
