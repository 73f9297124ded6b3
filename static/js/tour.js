// The tour of Review's keys. It only watches: each key does what it always does.

import { combinationOf } from "./keys.js";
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

// In the capture phase, a key that opens a dialog has not yet opened it.
document.addEventListener("keydown", (event) => {
  if (tour.hidden || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (find("dialog[open]") || event.target.matches("input, select")) return;
  if (steps[current].dataset.waitsFor?.split(" ").includes(combinationOf(event))) show(current + 1);
}, { capture: true });

find("button", tour).addEventListener("click", () => {
  history.replaceState(null, "", location.pathname + location.search);
  startIfAsked();
});
addEventListener("hashchange", startIfAsked);
startIfAsked();
