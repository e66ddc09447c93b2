// An outlet's changes to its article, each with both wordings.

import type { Schemas } from "../shared/types";
import { moment } from "../shared/wording";
import { WithMark } from "./parts";

type Edit = Schemas["Edit"];

function heading({ source, claim_id, is_noted, edited_at }: Edit) {
  const what = claim_id ? "Corrected" : "Changed";
  return `${what} by ${source ?? "the outlet"} on ${moment(edited_at)}, ${is_noted ? "with a" : "with no"} correction note`;
}

export function Edits({ edits }: { edits: Edit[] }) {
  return edits.map((edit) => (
    <div class="edit">
      <p>
        <strong>{heading(edit)}</strong>
      </p>
      <p dir="auto">
        <span class="faint">Was</span>{" "}
        <span>
          <WithMark text={edit.was} words={edit.was_words} />
        </span>
      </p>
      <p dir="auto">
        <span class="faint">Now</span>{" "}
        <span>{edit.now ? <WithMark text={edit.now} words={edit.now_words} /> : "The sentence was taken out."}</span>
      </p>
    </div>
  ));
}

export const CorrectedChip = () => <span class="chip person">Corrected</span>;
