// Says once, in this browser, that the project has learnt an affix. Review's outlook lists those in force.

import { api, find, isolated, store, toast } from "./page.js";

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
  const what = fresh.length > 1 ? "new affixes" : "a new affix";
  toast(`This project has learnt ${what}: ${fresh.map(isolated).join(", ")}. See Learning.`);
}
