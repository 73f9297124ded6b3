// One listener for all keys. They go by `event.code`, so they work under any layout.
// A button or link with data-key="KeyE" needs no script of its own.

import { _ } from "./language.js";
import { alertUser, find, findAll } from "./page.js";

const LONGEST_HOLD = 3000;
const bindings = new Map();
let held = null;
export let lastPress = 0;

export function bind(combination, action) {
  bindings.set(combination, action);
}

export function bindDigits(action) {
  for (let digit = 1; digit <= 9; digit++) {
    bind(`Digit${digit}`, () => action(digit - 1, false));
    bind(`Shift+Digit${digit}`, () => action(digit - 1, true));
  }
}

// Keys pressed while the page is about to change wait for it, so that each lands where it was meant to.
export async function holdKeys(work) {
  const waiting = (held ??= []);
  const late = new Promise((resolve) => setTimeout(resolve, LONGEST_HOLD, false));
  const inTime = await Promise.race([work.then(() => true, () => false), late]);
  if (held !== waiting) return;
  held = null;
  // Keys that follow one which opens a dialog were meant for that dialog, never for the page under it.
  while (inTime && waiting.length && !find("dialog[open]")) press(waiting.shift());
  if (waiting.length) alertUser(_("The page was not ready, so your last key presses did nothing."));
}

export function combinationOf(event) {
  const code = event.code.replace("NumpadEnter", "Enter").replace(/^Numpad(\d)$/, "Digit$1");
  return (event.shiftKey ? "Shift+" : "") + code;
}

function actionFor(combination) {
  const control = findAll(`[data-key="${CSS.escape(combination)}"]`).find((each) => !each.closest("[hidden], dialog"));
  return bindings.get(combination) ?? (control && (() => control.click()));
}

function press(combination) {
  if (held) held.push(combination);
  else actionFor(combination)?.();
}

function belongsToControl({ target, code }) {
  // A dialog that has just closed keeps the focus until the next frame.
  if (target.closest("dialog:not([open])")) return false;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=file])")) return true;
  return /Enter|Space/.test(code) && target.matches("a, button, summary, input");
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (find("dialog[open]") || belongsToControl(event)) return;
  const combination = event.key === "?" ? "Shift+Slash" : combinationOf(event);
  if (!actionFor(combination)) return;
  event.preventDefault();
  lastPress = performance.now();
  // A key that is held down may move, but never decide.
  if (!event.repeat || /Arrow|Page/.test(combination)) press(combination);
});

// After a click, Enter and Space should go on reviewing, not press that control again. This runs before the
// control's own listeners, or a dialog that one of them opens would hand the focus back to it.
function releaseFocus({ detail, target }) {
  const control = target.closest("a, button, summary, .workbench [type=checkbox]");
  if (detail > 0 && !target.closest("dialog")) control?.blur();
}
document.addEventListener("click", releaseFocus, { capture: true });
