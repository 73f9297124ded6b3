// The playground: its keys. htmx scores the two texts again at every change.

import { _ } from "./language.js";
import { find, findAll, toast } from "./page.js";

const form = find("#playground");

for (const button of findAll("[data-additions]")) {
  const box = find("textarea", button.closest("section"));
  button.addEventListener("click", () => {
    const sentence = JSON.parse(button.dataset.additions).find((each) => !box.value.includes(each));
    if (!sentence) return toast(_("Those were all the prepared witnesses. Type one of your own."));
    box.value = `${box.value.trimEnd()} ${sentence}`.trimStart();
    form.requestSubmit();
  });
}

// Unlike other keys, this one must work inside a text box. If something is open, Esc only closes that.
document.addEventListener(
  "keydown",
  (event) => {
    if (event.code !== "Escape" || event.isComposing || find("dialog[open], details[open], #alerts .alert")) return;
    form.reset();
    if (event.target.matches("textarea, input")) event.target.blur();
  },
  true,
);
