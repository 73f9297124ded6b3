// A page that shows one step at a time, drawn by the server: the lint and the audit.

import { bindCandidates } from "./actions.js";
import { decideOncePerClick } from "./clicks.js";
import { holdKeys } from "./keys.js";
import { _ } from "./language.js";
import * as outbox from "./outbox.js";
import { alertUser, fetchFragment, find, findAll } from "./page.js";

let asked = 0;

export const step = () => find("#step").dataset;

// Shows the step at the present address, with these query parameters changed.
export async function redraw(changes = {}) {
  const url = new URL(step().url, location);
  for (const [name, value] of Object.entries(changes)) url.searchParams.set(name, value);
  const turn = ++asked;
  const fragment = await fetchFragment(url).catch((error) => alertUser(_("The next step could not be fetched: {cause}", { cause: error.message })));
  if (!fragment || turn !== asked) return;
  if (!find("#step", fragment)) return location.reload();
  find("#step").replaceWith(find("#step", fragment));
  history.replaceState(null, "", step().url);
  htmx.process(find("#step"));
}

// Keys wait for the next step, so that none lands on the one just dealt with.
export const go = (changes) => holdKeys(redraw(changes));
export const act = (path, body) => holdKeys(outbox.send(path, body).then(() => redraw()));

// `onPick` gets a candidate's pieces, and whether Shift was held. `actions` go by `data-action`.
export function listen(onPick, actions) {
  const candidateOf = (button) => ({ pieces: JSON.parse(button.dataset.pieces) });
  bindCandidates(() => findAll("#step .candidate").map(candidateOf), onPick);
  decideOncePerClick('.candidate, [data-scope], [data-action]:not([data-action="next"], [data-action="previous"])');
  document.addEventListener("click", ({ target, shiftKey }) => {
    const button = target.closest("#step .candidate");
    if (button) onPick(candidateOf(button).pieces, shiftKey);
    else actions[target.closest("#step [data-action]")?.dataset.action]?.();
  });
}

// Actions left over from before a reload may have dealt with the step that is shown.
if (!outbox.isIdle()) outbox.whenSaved().then(() => go());
