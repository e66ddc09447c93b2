// The pieces from which the desk's pages are made.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Problem } from "../shared/parts";
import { type Action, type Loading, useAction, withQuery } from "./hooks";

export function Page({
  title,
  heading,
  lead,
  above,
  children,
}: {
  title: string;
  heading?: ComponentChildren;
  lead?: ComponentChildren;
  above?: ComponentChildren;
  children?: ComponentChildren;
}) {
  useEffect(() => void (document.title = `${title} · claimstream`), [title]);
  return (
    <>
      <div class="masthead">
        {above && <p class="kicker">{above}</p>}
        <h1 dir="auto" class={title.length > 90 ? "long" : undefined}>
          {heading ?? title}
        </h1>
        {lead && <p class="lead">{lead}</p>}
      </div>
      {children}
    </>
  );
}

export function Loaded<Data>({ from, children }: { from: Loading<Data>; children: (data: Data) => ComponentChildren }) {
  if (from.data !== undefined) return <>{children(from.data)}</>;
  return from.error ? (
    <Problem>{from.error.message}</Problem>
  ) : (
    <p class="faint" role="status">
      Loading…
    </p>
  );
}

/** For a page whose very heading is loaded. */
export function NotYet({ from }: { from: Loading<unknown> }) {
  return (
    <Page title={from.error ? "This page cannot be shown" : "Loading…"}>
      <Problem>{from.error?.message}</Problem>
    </Page>
  );
}

export function Section({
  title,
  children,
  aside,
}: {
  title: string;
  children: ComponentChildren;
  aside?: ComponentChildren;
}) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <div class="spread">
        <h2 id={id}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function List({
  children,
  whenEmpty,
  kind = "rows",
}: {
  children: ComponentChildren[];
  whenEmpty: ComponentChildren;
  kind?: "rows" | "cards";
}) {
  // A row loses the focus when it is moved.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (document.activeElement === document.body && focused instanceof HTMLElement)
      focused.focus({ preventScroll: true });
  });
  return children.length > 0 ? <ul class={kind}>{children}</ul> : <p class="empty">{whenEmpty}</p>;
}

export function Outcome({ of }: { of: Action }) {
  return (
    <>
      <p class="told" role="status">
        {of.told}
      </p>
      <Problem>{of.problem}</Problem>
    </>
  );
}

export type Fields = (name: string) => string;

interface FormProps {
  verb: string;
  action: (fields: Fields, given: FormData) => Promise<string | void>;
  /** Shown while the action is under way, if that may take a while. */
  doing?: string;
  children: ComponentChildren;
  layout?: "inline" | "stacked";
}

const entered = (form: HTMLFormElement) =>
  JSON.stringify([...new FormData(form)].map(([name, value]) => [name, value instanceof File ? value.name : value]));

/** It is emptied when its action succeeds, unless something else has been entered meanwhile. */
export function Form({ verb, action, doing, children, layout = "inline" }: FormProps) {
  const acting = useAction();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const [given, sent] = [new FormData(form), entered(form)];
    void acting.run(async () => {
      const told = await action((name) => (given.get(name) as string | null) ?? "", given);
      if (entered(form) === sent) form.reset();
      return told;
    }, sent);
  };
  return (
    <form class={layout} onSubmit={submit}>
      {children}
      <button class="primary" aria-busy={acting.isBusy}>
        {verb}
      </button>
      {acting.isBusy && doing && <Doing>{doing}</Doing>}
      <Outcome of={acting} />
    </form>
  );
}

export const Doing = ({ children }: { children: string }) => (
  <p class="faint doing" role="status">
    {children}
    <progress aria-hidden="true" />
  </p>
);

type FieldProps = { label: string; name: string } & Omit<JSX.IntrinsicElements["input"], "name">;

export function Field({ label, ...input }: FieldProps) {
  return (
    <label class="field">
      {label}
      <input required {...(input as object)} />
    </label>
  );
}

export function Choice<Value extends string>({
  label,
  options,
  value,
  onChoose,
  name,
  isBare,
}: {
  label: string;
  options: Record<Value, string> | [Value, string][];
  value?: string;
  onChoose?: (value: Value) => void;
  name?: string;
  isBare?: boolean;
}) {
  const pairs = Array.isArray(options) ? options : Object.entries<string>(options);
  const id = useId();
  return (
    <div class="choice">
      <label for={id} class={isBare ? "unseen" : undefined}>
        {label}
      </label>
      <select {...{ id, name, value }} onChange={(event) => onChoose?.(event.currentTarget.value as Value)}>
        {pairs.map(([key, words]) => (
          <option key={key} value={key}>
            {words}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Segments<Value extends string>({
  label,
  options,
  value,
  onChoose,
}: {
  label: string;
  options: Record<Value, string>;
  value: Value;
  onChoose: (value: Value) => void;
}) {
  const name = useId();
  return (
    <fieldset class="segments">
      <legend>{label}</legend>
      {(Object.entries(options) as [Value, string][]).map(([key, words]) => (
        <label key={key} class={key}>
          <input type="radio" name={name} checked={key === value} onChange={() => onChoose(key)} />
          {words}
        </label>
      ))}
    </fieldset>
  );
}

export function Tabs({
  label,
  name,
  options,
  value,
}: {
  label: string;
  name: string;
  options: Record<string, string>;
  value: string;
}) {
  return (
    <nav class="tabs" aria-label={label}>
      {Object.entries(options).map(([key, words]) => (
        <a href={withQuery({ [name]: key })} aria-current={key === value ? "page" : undefined}>
          {words}
        </a>
      ))}
    </nav>
  );
}

export function Pager({ offset, size, hasMore }: { offset: number; size: number; hasMore: boolean }) {
  if (!offset && !hasMore) return null;
  return (
    <nav class="actions" aria-label="More pages">
      {offset > 0 && (
        <a class="button" href={withQuery({ offset: Math.max(0, offset - size) })}>
          Previous {size}
        </a>
      )}
      {hasMore && (
        <a class="button" href={withQuery({ offset: offset + size })}>
          Next {size}
        </a>
      )}
    </nav>
  );
}

/** A button that asks first. The second click of a double click answers nothing. */
export function Confirmed({
  verb,
  of,
  question,
  detail,
  action,
}: {
  verb: string;
  of?: string;
  question: string;
  detail?: string;
  action: () => Promise<unknown>;
}) {
  const [isOpen, setOpen] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  const acting = useAction();
  const id = useId();
  useEffect(() => void (isOpen && dialog.current?.showModal()), [isOpen]);
  const once = (answer: () => unknown) => (event: MouseEvent) => void (event.detail <= 1 && answer());
  const agree = () => acting.run(() => action().then(() => dialog.current?.close()));
  return (
    <>
      <button type="button" aria-label={of && `${verb} ${of}`} onClick={once(() => setOpen(true))}>
        {verb}
      </button>
      {isOpen && (
        <dialog ref={dialog} aria-labelledby={id} onClose={() => setOpen(false)}>
          <h2 id={id} dir="auto">
            {question}
          </h2>
          {detail && <p>{detail}</p>}
          <Problem>{acting.problem}</Problem>
          <div class="actions">
            <button type="button" onClick={once(() => dialog.current?.close())}>
              Cancel
            </button>
            <button type="button" class="danger" onClick={once(agree)}>
              {verb}
            </button>
          </div>
        </dialog>
      )}
    </>
  );
}

/** "Copied." is true of one text only, so a new text gets a new button. */
export const Copy = (props: { text: string; what: string }) => <CopyButton key={props.text} {...props} />;

function CopyButton({ text, what }: { text: string; what: string }) {
  const acting = useAction();
  // Browsers keep the clipboard from a page on plain HTTP at another machine.
  const copy = async () =>
    navigator.clipboard ? navigator.clipboard.writeText(text).then(() => "Copied.") : "Select the text, and copy it.";
  return (
    <>
      <button type="button" aria-label={`Copy ${what}`} onClick={() => void acting.run(copy)}>
        Copy
      </button>
      <Outcome of={acting} />
    </>
  );
}

/** Text, with the first place that has these words marked. */
export function WithMark({ text, words }: { text: string; words?: string }) {
  const start = words && words !== text ? text.indexOf(words) : -1;
  if (!words || start < 0) return <>{text}</>;
  return (
    <>
      {text.slice(0, start)}
      <mark>{words}</mark>
      {text.slice(start + words.length)}
    </>
  );
}
