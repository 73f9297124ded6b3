// Practice: a digit answers and shows the gold, and Enter goes on.

import { editCuts } from "./dialogs.js";
import { holdKeys } from "./keys.js";
import { _ } from "./language.js";
import { send } from "./outbox.js";
import { toast } from "./page.js";
import { go, listen, redraw, step } from "./step.js";

function pick(pieces) {
  const { document, start } = step();
  if (!start) return toast(_("This word is answered. Press Enter to go on."));
  holdKeys(send("practice-answers", { document: Number(document), start: Number(start), pieces }).then(() => redraw({ at: start })));
}

listen(pick, { cuts: () => editCuts([step().word], pick), next: () => go({ at: "" }) });
