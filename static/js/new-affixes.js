// Says once, in this browser, that the project has learnt an affix. Review's outlook lists those in force.

import { isolated, ngettext } from "./language.js";
import { api, find, store, toast } from "./page.js";

const KEY = `affixes:${store}:${api}`;

// Calls back whenever the affixes in force change while the page is open.
export function watchAffixes(onChange) {
  let shown = find("#estimate").dataset.affixes;
  announce(JSON.parse(shown));
  document.addEventListener("htmx:after:swap", () => {
    const { affixes } = find("#estimate").dataset;
    if (affixes === shown) return;
    shown = affixes;
    announce(JSON.parse(affixes));
    onChange();
  });
}

function announce(affixes) {
  const known = JSON.parse(localStorage.getItem(KEY) ?? "[]");
  const fresh = affixes.filter((affix) => !known.includes(affix));
  if (!fresh.length) return;
  localStorage.setItem(KEY, JSON.stringify([...known, ...fresh]));
  const names = fresh.map(isolated).join(", ");
  toast(ngettext("This project has learnt a new affix: {names}. See Learning.", "This project has learnt new affixes: {names}. See Learning.", fresh.length, { names }));
}
