// A place to drop files, with a button for those who cannot.

import { useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  kinds: string;
  isBusy: boolean;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
}

export function FileDrop({ label, kinds, isBusy, multiple, onFiles }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const [isOver, setOver] = useState(false);
  const hover = (isNowOver: boolean) => (event: DragEvent) => {
    event.preventDefault();
    setOver(isNowOver);
    if (event.type === "drop") onFiles([...(event.dataTransfer?.files ?? [])]);
  };
  const pick = (input: HTMLInputElement) => {
    onFiles([...(input.files ?? [])]);
    input.value = "";
  };
  return (
    <div
      class={`drop${isOver ? " over" : ""}`}
      onDragOver={hover(true)}
      onDragLeave={hover(false)}
      onDrop={hover(false)}
    >
      <p role="status">{isBusy ? "Reading…" : label}</p>
      <p class="faint">{kinds}</p>
      <button type="button" onClick={() => picker.current?.click()}>
        {multiple ? "Choose files" : "Choose a file"}
      </button>
      <input ref={picker} type="file" multiple={multiple} hidden onChange={(event) => pick(event.currentTarget)} />
    </div>
  );
}

export const identityOf = ({ name, size, lastModified }: File) => JSON.stringify([name, size, lastModified]);

export function asForm(file: File): FormData {
  const body = new FormData();
  body.set("file", file);
  return body;
}
