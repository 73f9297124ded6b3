// The actions that the screens which decide tokens share.

import { ask } from "./dialogs.js";
import { bindDigits, holdKeys } from "./keys.js";
import { actionsSent, send } from "./outbox.js";
import { find, findAll, isolated, toast } from "./page.js";
import { showMoves } from "./panel.js";

const SLOW_UNDO = 500;
const UNDONE = {
  choice: "the choice for",
  unsure: "the unsure mark on",
  typo: "the typo mark on",
  note: "the note on",
  tokens: "the token edit at",
  break: "the sentence edit at",
  exclude: "the exclusion of",
  include: "the inclusion of",
  dismiss: "the dismissal of",
  undo: "the withdrawal of",
};

export function onAction(name, action) {
  findAll(`[data-action="${name}"]`).forEach((button) => button.addEventListener("click", action));
}

export async function decide(body) {
  const answer = await send("decisions", body);
  showMoves(answer, body.pieces ?? (body.how ? null : body.choices[0].pieces));
  return answer;
}

// Calls back at once, with the promise of the save.
export function markUnsure(word, target, onMarked) {
  ask({ title: "Unsure of", word, label: "A note, if you like" }, (text) =>
    onMarked(send("remarks", { ...target, kind: "unsure", text })),
  );
}

// Resolves with what was undone, or with null if the server refused.
export async function sendUndo(scope) {
  const slow = setTimeout(toast, SLOW_UNDO, "The undo is waiting for the server.");
  const undone = await send("undo", scope);
  clearTimeout(slow);
  if (!undone) return null;
  const more = undone.spans > 1 ? ` and ${undone.spans - 1} more` : "";
  toast(`Undid ${UNDONE[undone.kind] ?? "the action on"} ${isolated(undone.text)}${more}.`);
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
    else toast(`There is no candidate ${index + 1}.`);
  });
}
