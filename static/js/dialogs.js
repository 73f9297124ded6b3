// The cut editor, and the one-line prompt. Both answer by callback, before the next key press is handled.

import { combinationOf } from "./keys.js";
import { _ } from "./language.js";
import { find, findAll, make } from "./page.js";

// A letter keeps its points and direction marks, and two apostrophes are one gershayim.
const LETTER = /^[\p{M}\p{Cf}]*(?:['׳’]{2}|.)[\p{M}\p{Cf}]*|(?:['׳’]{2}|.)[\p{M}\p{Cf}]*/gsu;

// Calls back with the pieces, and with "one", "all" or "split".
export function editCuts(pieces, onDone) {
  const dialog = find("#cutter");
  const letters = pieces.flatMap((piece) => piece.match(LETTER).map((letter, index) => ({ letter, cut: index === 0 })));
  const gaps = letters.slice(1).map(({ cut }, index) => {
    const gap = make("button", "gap", make("small", "", index < 9 ? String(index + 1) : ""));
    Object.assign(gap, { type: "button", ariaPressed: cut, ariaLabel: _("Cut after letter {number}", { number: index + 1 }) });
    gap.addEventListener("click", () => (gap.ariaPressed = gap.ariaPressed !== "true"));
    return gap;
  });
  find(".letters", dialog).replaceChildren(...letters.flatMap(({ letter }, index) => [letter, gaps[index] ?? ""]));

  function finish(scope) {
    const result = [""];
    letters.forEach(({ letter }, index) => {
      result[result.length - 1] += letter;
      if (gaps[index]?.ariaPressed === "true") result.push("");
    });
    // A closed dialog keeps the focus until the next frame, and would swallow a quick key.
    document.activeElement.blur();
    dialog.close();
    onDone(result, scope);
  }

  for (const button of findAll("[data-scope]", dialog)) button.onclick = () => finish(button.dataset.scope);
  dialog.onkeydown = (event) => {
    const key = combinationOf(event);
    const at = gaps.indexOf(document.activeElement);
    if (event.ctrlKey || event.metaKey || (key === "Enter" && event.target.matches("footer button"))) return;
    if (key === "ArrowLeft" || key === "ArrowRight") gaps[at + (key === "ArrowLeft" ? 1 : -1)]?.focus();
    else if (/^Digit[1-9]$/.test(key)) gaps[key.at(-1) - 1]?.click();
    else if (find(`[data-key="${key}"]`, dialog)) find(`[data-key="${key}"]`, dialog).click();
    else return;
    event.preventDefault();
  };
  dialog.showModal();
  gaps[0]?.focus();
}

export function ask({ title, word, label, value = "", hebrew = false }, onDone) {
  const dialog = find("#prompt");
  const input = find("input", dialog);
  find("h2 span", dialog).textContent = title;
  find("h2 bdi", dialog).textContent = word;
  find("label span", dialog).textContent = label;
  Object.assign(input, { value, dir: hebrew ? "rtl" : "auto" });
  find("form", dialog).onsubmit = (event) => {
    event.preventDefault();
    input.blur();
    dialog.close();
    onDone(input.value);
  };
  dialog.showModal();
  input.select();
}
