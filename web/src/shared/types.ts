// The gateway's own schemas, by short names. `./run lint` generates schema.d.ts.

import type { components } from "./schema";

export type Schemas = components["schemas"];

export type ArticleVerdict = Schemas["ArticleVerdict"];
export type Check = Schemas["Check"];
export type CheckDetails = Schemas["CheckDetails"];
export type CheckRequest = Schemas["CheckRequest"];
export type Correction = Schemas["Correction"];
export type Counts = Schemas["Counts"];
export type Diagnostic = Schemas["Diagnostic"];
export type Evidence = Schemas["Evidence"];
export type ModelChoice = Schemas["ModelChoice"];
export type Report = Schemas["Report"];
export type SentenceVerdict = Schemas["SentenceVerdict"];
export type Subscribe = Schemas["Subscribe"];
export type Verdict = Schemas["Verdict"];
export type Words = Schemas["Words"];
export type Label = Verdict["verdict"];

interface Data {
  subscribed: object;
  "check.progress": {
    state: Check["state"];
    stage: string | null;
    step?: Schemas["Step"];
    sentences?: SentenceVerdict[];
    preview?: SentenceVerdict[];
    coverage?: Schemas["Coverage"][];
  };
  verdict: Verdict | ArticleVerdict;
  report: Report;
  "check.failed": { error: string };
  error: { error: string };
}

export type StreamEvent = {
  [Type in Schemas["Event"]["type"]]: Omit<Schemas["Event"], "type" | "data"> & { type: Type; data: Data[Type] };
}[Schemas["Event"]["type"]];
