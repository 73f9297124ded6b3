// The tour of Review's keys. It only watches: each key does what it always does.

import { find, findAll } from "./page.js";

const tour = find("#tour");
const steps = findAll("li", tour);
let current = 0;

function show(index) {
  current = index;
  steps.forEach((step, other) => (step.hidden = other !== index));
  find("progress", tour).value = index;
}

function startIfAsked() {
  tour.hidden = location.hash !== "#tour";
  if (!tour.hidden) find("dialog[open]")?.close();
  show(0);
}

function notice(happened) {
  if (!tour.hidden && happened && steps[current].dataset.waitsFor === happened) show(current + 1);
}

// A key clicks its button, so the mouse does as well.
document.addEventListener("click", ({ target }) => notice(target.closest("[data-key]")?.dataset.key));
// A digit with no candidate chooses nothing, and the Z that comes next would undo earlier work.
document.addEventListener("choice", () => notice("choice"));

find("button", tour).addEventListener("click", () => {
  history.replaceState(null, "", location.pathname + location.search);
  startIfAsked();
});
addEventListener("hashchange", startIfAsked);
startIfAsked();
