// The actions that the screens which decide tokens share.

import { ask } from "./dialogs.js";
import { bindDigits, holdKeys } from "./keys.js";
import { _, isolated } from "./language.js";
import { actionsSent, send } from "./outbox.js";
import { find, findAll, toast } from "./page.js";
import { showAftermath } from "./panel.js";

const SLOW_UNDO = 500;
const UNDONE = {
  choice: (words) => _("Undid the choice for {words}.", { words }),
  unsure: (words) => _("Undid the unsure mark on {words}.", { words }),
  typo: (words) => _("Undid the typo mark on {words}.", { words }),
  note: (words) => _("Undid the note on {words}.", { words }),
  tokens: (words) => _("Undid the token edit at {words}.", { words }),
  break: (words) => _("Undid the sentence edit at {words}.", { words }),
  exclude: (words) => _("Undid the exclusion of {words}.", { words }),
  include: (words) => _("Undid the inclusion of {words}.", { words }),
  dismiss: (words) => _("Undid the dismissal of {words}.", { words }),
  undo: (words) => _("Undid the withdrawal of {words}.", { words }),
};
// It would seem to tell of the next choice, so that clears it.
let undoNotice;

export function onAction(name, action) {
  findAll(`[data-action="${name}"]`).forEach((button) => button.addEventListener("click", action));
}

export async function decide(body) {
  if (find("#toast").textContent === undoNotice) toast("");
  document.dispatchEvent(new Event("choice"));
  const answer = await send("decisions", body);
  if (answer) showAftermath(body.choices?.map(({ pieces }) => pieces) ?? body.spans.map(() => body.pieces), answer.moved);
  return answer;
}

// Calls back at once, with the promise of the save.
export function markUnsure(word, target, onMarked) {
  ask({ title: _("Unsure of"), word, label: _("A note, if you like") }, (text) =>
    onMarked(send("remarks", { ...target, kind: "unsure", text })),
  );
}

// Resolves with what was undone, or with null if the server refused.
export async function sendUndo(scope) {
  const slow = setTimeout(toast, SLOW_UNDO, _("The undo is waiting for the server."));
  const undone = await send("undo", scope);
  clearTimeout(slow);
  if (!undone) return null;
  const text = isolated(undone.text);
  const words = undone.spans > 1 ? _("{text} and {count} more", { text, count: undone.spans - 1 }) : text;
  undoNotice = UNDONE[undone.kind]?.(words) ?? _("Undid the action on {words}.", { words });
  toast(undoNotice);
  find("#aftermath")?.toggleAttribute("hidden", true);
  return undone;
}

// `onUndone` brings the undone place back on screen; keys wait for it. If the answer is so late that the
// user has worked on, the screen stays where it is and `onLate` is called.
export function undo(scope, onUndone, onLate = onUndone) {
  const answered = sendUndo(scope);
  const sent = actionsSent();
  holdKeys(answered.then((undone) => undone && (sent === actionsSent() ? onUndone : onLate)(undone)));
}

// A digit picks from the candidates that are on show, and with Shift it does so for all.
export function bindCandidates(shown, onPick) {
  bindDigits((index, all) => {
    const candidate = shown()[index];
    if (candidate) onPick(candidate.pieces, all);
    else toast(_("There is no candidate {number}.", { number: index + 1 }));
  });
}
