// The panel that Read, Review, Sweep and Search share: candidates, evidence, occurrences and the last choice.

import { holdKeys } from "./keys.js";
import { ngettext, term } from "./language.js";
import { fetchFragment, find, findAll, fromTemplate, make } from "./page.js";

const EVIDENCE_DELAY = 40;

export const samePieces = (a, b) => a?.length === b?.length && a.every((piece, index) => piece === b[index]);

export const pieceSpans = (pieces) => pieces.map((piece) => make("span", "", piece));

export const cutWord = (pieces) => make("bdi", "pieces", ...pieceSpans(pieces));

export const markBreaks = (text) => text.replace(/\s*[\r\n]\s*/g, " ¶ ");

export function percent(p) {
  if (p >= 0.995) return ">99%";
  return p < 0.005 ? "<1%" : `${Math.round(p * 100)}%`;
}

// Fresh candidates in the order that was shown, new ones last, so that each digit still picks what it did.
export function inOrderOf(shown, fresh) {
  const rank = ({ pieces }) => [...shown, ...fresh].findIndex((each) => samePieces(each.pieces, pieces));
  return fresh.toSorted((a, b) => rank(a) - rank(b));
}

let listed = [];
// The candidates on screen, in the order of their digits.
export const listedCandidates = () => listed;

// `chosen` is marked, and is listed even if it is a free cut that no candidate has.
export function showCandidates(candidates, { chosen, unsuggested, isSettled, hasGroup, onPick }) {
  listed = [...candidates];
  if (chosen && !listed.some(({ pieces }) => samePieces(pieces, chosen))) listed.push({ pieces: chosen });
  const rows = listed.map(({ pieces, p }, index) => {
    const row = fromTemplate("candidate-template");
    const hasOdds = p !== undefined && !unsuggested && candidates.length > 1;
    row.classList.toggle("unlikely", hasOdds && index >= 2 && p < 0.01);
    row.dataset.pieces = pieces.join("|");
    find("kbd", row).textContent = index < 9 ? index + 1 : "·";
    find(".pieces", row).append(...pieceSpans(pieces));
    find(".bar", row).style.setProperty("--share", hasOdds ? p : 0);
    find(".bar", row).hidden = !hasOdds;
    find(".odds", row).textContent = hasOdds ? percent(p) : "";
    find("button", row).ariaPressed = Boolean(chosen && samePieces(pieces, chosen));
    find("button", row).addEventListener("click", (event) => onPick(pieces, event.shiftKey));
    find(".for-all", row).addEventListener("click", () => onPick(pieces, true));
    if (!hasGroup) find(".for-all", row).remove();
    return row;
  });
  find("#candidates").replaceChildren(...rows);
  find("#only-candidate").hidden = candidates.length !== 1 || Boolean(chosen || isSettled);
}

let evidenceTimer;
let evidenceAsked = 0;
let evidenceUrl;

find("#show-details")?.addEventListener("click", ({ currentTarget: button }) => {
  button.ariaPressed = button.closest(".panel").classList.toggle("detailed");
});
find("#show-examples")?.addEventListener("click", () => {
  if (evidenceUrl) holdKeys(htmx.ajax("GET", evidenceUrl.replace("/evidence?", "/examples?"), { target: "#modal" }));
});

// Puts each candidate's meaning and evidence under it, then calls back with the candidate number of each witness's form.
export function showEvidence(url, onWitnesses = () => {}) {
  const asked = ++evidenceAsked;
  evidenceUrl = url;
  clearTimeout(evidenceTimer);
  find("#evidence").replaceChildren();
  if (!url) return;
  evidenceTimer = setTimeout(async () => {
    const fragment = await fetchFragment(url).catch(() => null);
    if (!fragment || asked !== evidenceAsked) return;
    const witnesses = new Map();
    findAll("#candidates li").forEach((row, index) => {
      row.append(...findAll("[data-for]", fragment).filter((each) => each.dataset.for === row.dataset.pieces));
      for (const word of findAll("[data-witness]", row)) {
        if (!witnesses.has(word.dataset.witness)) witnesses.set(word.dataset.witness, index + 1);
      }
    });
    findAll("[data-for]", fragment).forEach((unused) => unused.remove());
    find("#evidence").replaceChildren(fragment);
    onWitnesses(witnesses);
  }, EVIDENCE_DELAY);
}

// Each occurrence is {before, after, pieces, state, apart}, and may say whether it is `selectable`.
export function showOccurrences(occurrences, current, { onFocus, onToggle }) {
  const rows = occurrences.map(({ before, after, pieces, state, apart, selectable = state === "machine" }, index) => {
    const row = fromTemplate("occurrence-template");
    row.dataset.state = state;
    row.classList.toggle("apart", apart);
    row.ariaCurrent = index === current;
    find(".before bdi", row).textContent = before;
    find(".after bdi", row).textContent = after;
    find(".pieces", row).append(...pieceSpans(pieces));
    const box = find("input", row);
    box.checked = !apart;
    box.disabled = !selectable;
    row.addEventListener("click", (event) => (event.target === box ? onToggle : onFocus)(index));
    return row;
  });
  find("#occurrences").replaceChildren(...rows);
}

// `chosen` has the pieces of each token. The page lists moves only under a method in which the weights decide.
export function showAftermath(chosen, moved) {
  const isOneWord = chosen.every((pieces) => samePieces(pieces, chosen[0]));
  find("#last-choice").replaceChildren(
    ...(isOneWord
      ? [cutWord(chosen[0]), " ", ngettext("{n} occurrence", "{n} occurrences", chosen.length)]
      : [ngettext("{n} token", "{n} tokens", chosen.length)]),
  );
  const moves = moved.map(({ level, label, change }) => {
    const amount = `${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(Math.abs(change) < 0.0005 ? 6 : 4)}`;
    return make("li", "", make("bdi", "", label), ` · ${term(level)} `, make("b", change > 0 ? "up" : "down", amount));
  });
  find("#moves")?.replaceChildren(...moves);
  find("#changes")?.replaceChildren();
  find("#aftermath").hidden = false;
}
