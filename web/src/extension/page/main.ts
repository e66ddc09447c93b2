// The script that is put into a page when the reader asks. It never talks to the server.

import { answer, type Handlers, type TabRequests } from "../platform/messages";
import { readArticle } from "./article";
import { listen, paint, reveal } from "./highlights";
import { readImage } from "./image";
import { readSelection } from "./text";
import { setTooltip } from "./tooltip";

// The worker and the panel may both have put it in. An element with this id would be a global too.
if (Reflect.get(globalThis, "claimstream") !== true) {
  Object.assign(globalThis, { claimstream: true });
  const handlers: Handlers<TabRequests> = {
    readArticle,
    readSelection: () => (document.activeElement?.matches("iframe, frame") ? "in a frame" : readSelection()),
    readImage,
    paint,
    reveal,
    setTooltip,
  };
  answer(() => handlers);
  listen();
}
