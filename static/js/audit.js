// Audit: cut one sampled token at a time. Nothing is suggested, so Enter does nothing.

import { editCuts } from "./dialogs.js";
import { _ } from "./language.js";
import { toast } from "./page.js";
import { act, listen, step } from "./step.js";

const answer = (position, pieces) => act("audit-answers", { audit: Number(step().audit), position: Number(position), pieces });
const pick = (pieces) => answer(step().position, pieces);

listen(pick, {
  cuts: () => editCuts([step().word], pick),
  undo: () => (step().last ? answer(step().last, null) : toast(_("There is no answer to take back."))),
});
