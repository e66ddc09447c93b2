// The box for checking something, and verdicts as they come.

import { useRef, useState } from "preact/hooks";
import { count, listed, providerName } from "../../shared/wording";
import { call } from "../api";
import { VerdictRow } from "../claims";
import { asForm, FileDrop, identityOf } from "../FileDrop";
import { go, link, onVerdicts, useAction, useLoad } from "../hooks";
import { List, Loaded, Outcome, Page, Section, Segments } from "../parts";
import { useSession, whoSees } from "../session";
import { asUrl, type Kind, kindOf } from "../wording";

const KINDS: Record<Kind, string> = { claim: "One claim", text: "An article’s text", url: "An address" };

export function CheckPage() {
  const { overview, may } = useSession();
  const against = [
    count(overview.documents, "document"),
    ...(may("editor") ? overview.providers.map(providerName) : []),
  ];
  return (
    <Page
      title="Check"
      lead={
        <>
          Against {listed(against)}.
          {may("editor") && (
            <>
              {" "}
              <a href="#/welcome">Add evidence</a>
            </>
          )}
        </>
      }
    >
      <CheckBox />
      <CheckFile />
      {may("reader") && <LiveVerdicts title={may("editor") ? "Live verdicts" : "Your verdicts"} />}
    </Page>
  );
}

export function CheckBox() {
  const { me, refresh } = useSession();
  const [typed, setTyped] = useState("");
  const [chosen, setChosen] = useState<Kind>();
  const acting = useAction();
  const text = typed.trim();
  const kind = chosen ?? kindOf(text);
  const submit = (event: Event) => {
    event.preventDefault();
    void acting.run(async () => {
      const { role } = await call("get", "/auth/me");
      if (whoSees(role) !== whoSees(me.role)) {
        await refresh();
        throw new Error(`Your role has changed. ${whoSees(role)} Press Check again to go on.`);
      }
      const { check_id } = await call("post", "/v1/checks", { body: { [kind]: kind === "url" ? asUrl(text) : text } });
      go(link("checks", check_id));
    });
  };
  const type = (value: string) => {
    setTyped(value);
    if (!value) setChosen(undefined);
  };
  return (
    <form class="card stacked" onSubmit={submit}>
      <label class="field">
        A claim, an article’s text, or its address
        <textarea
          class="prose"
          rows={3}
          required
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event)}
        />
      </label>
      <div class="spread">
        <Segments label="Read it as" options={KINDS} value={kind} onChoose={setChosen} />
        <button class="primary" aria-disabled={acting.isBusy}>
          Check
        </button>
      </div>
      <p class="faint">{whoSees(me.role)}</p>
      <Outcome of={acting} />
    </form>
  );
}

function CheckFile() {
  const acting = useAction();
  const batch = useRef({ dropped: 0, started: [] as string[] });
  // One file opens its result, and several the history. If any is refused, the page stays to say why.
  const start = async (file: File) => {
    const { started } = batch.current;
    const { check_id } = await call("post", "/v1/checks/file", { body: asForm(file) });
    if (started.push(check_id) === batch.current.dropped)
      go(started.length === 1 ? link("checks", check_id) : "#/history");
    return `${file.name} is being checked, and is in your history.`;
  };
  const check = (files: File[]) => {
    if (!acting.isBusy) batch.current = { dropped: 0, started: [] };
    batch.current.dropped += files.length;
    files.forEach((file) => void acting.run(() => start(file), identityOf(file)));
  };
  return (
    <div class="stack">
      <FileDrop
        label="Or drop a file to check"
        kinds="PDF, Word, subtitles, up to ten minutes of sound or video, or a screenshot, of which only the words are checked"
        isBusy={acting.isBusy}
        onFiles={check}
      />
      <Outcome of={acting} />
    </div>
  );
}

function LiveVerdicts({ title }: { title: string }) {
  const verdicts = useLoad("/v1/verdicts", { query: { limit: 30, current: true } }, onVerdicts);
  return (
    <Section title={title}>
      <Loaded from={verdicts}>
        {(found) => (
          <List whenEmpty="No verdicts yet.">
            {found.map((verdict) => (
              <VerdictRow key={verdict.claim_id} verdict={verdict} />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
