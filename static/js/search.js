// Search: the shown hits keep their places while they are decided, one at a time or in bulk.

import { bindCandidates, decide, markUnsure, onAction, undo } from "./actions.js";
import { editCuts } from "./dialogs.js";
import { bind, holdKeys } from "./keys.js";
import { LANGUAGE_HEADER, _, ngettext, term } from "./language.js";
import { afterLearning } from "./learning.js";
import { isIdle, whenSaved } from "./outbox.js";
import { api, find, findAll, make, toast, urlOfToken } from "./page.js";
import { inOrderOf, listedCandidates, markBreaks, percent, samePieces, showCandidates, showEvidence, showOccurrences } from "./panel.js";

const ECHO = 2000;
const asked = new URLSearchParams(location.search);
const workbench = find("#hits");
let hits = [];
let revision;
let cursor = 0;
let isUntouched = true;

const isOpen = (hit) => hit.state === "machine" || hit.state === "file";
const included = () => hits.filter((hit) => isOpen(hit) && !hit.apart);
const urlOf = (hit, view) => urlOfToken(hit.document, hit.span[0], view);
const wordOf = (hit) => hit.pieces.join("");
const candidateOf = (hit) => hit.candidates.find(({ pieces }) => samePieces(pieces, hit.pieces));

function take(found) {
  revision = found.revision;
  hits = found.items.map((item) => {
    const [before, after] = [item.before, item.after].map(markBreaks);
    return { ...item, before, after, state: item.status, apart: false, found: item };
  });
  cursor = Math.min(cursor, hits.length - 1);
  show();
}

async function fetchHits() {
  const response = await fetch(`${api}/search${location.search}`, { headers: LANGUAGE_HEADER });
  return response.ok && response.json();
}

async function reload() {
  const found = await fetchHits();
  if (workbench && found.items?.length) take(found);
  else location.reload();
}

// The hits keep their places and cuts, and the candidates their digits.
async function renewOdds() {
  const fresh = new Map(((await fetchHits()).items ?? []).map((hit) => [urlOf(hit), hit.candidates]));
  for (const hit of hits) {
    const candidates = fresh.get(urlOf(hit));
    if (candidates && candidateOf({ ...hit, candidates })) hit.candidates = inOrderOf(hit.candidates, candidates);
  }
  if (hits.length) show();
}

function show() {
  showOccurrences(hits, cursor, { onFocus: moveCursor, onToggle: toggleApart });
  findAll("#occurrences > li").forEach((row, index) => {
    const hit = hits[index];
    const hasOdds = hit.state === "machine" && hit.candidates.length > 1;
    const status = make("small", "", hasOdds ? percent(candidateOf(hit).p) : term(hit.state));
    Object.assign(status, { dir: "ltr", lang: document.documentElement.lang, title: hasOdds ? _("The machine's probability") : "" });
    const source = Object.assign(make("a", "", hit.title), { href: urlOf(hit), title: hit.title, dir: "auto", tabIndex: -1 });
    if (hit.reference) source.append(Object.assign(make("bdi", "reference", hit.reference), { title: hit.reference }));
    source.addEventListener("click", (event) => event.stopPropagation());
    find("input", row).checked &&= isOpen(hit);
    row.append(status, source);
  });
  const hit = hits[cursor];
  const open = included().length;
  find("#to-decide").textContent = open
    ? ngettext("{n} cut will become gold. Space sets one apart.", "{n} cuts will become gold. Space sets one apart.", open)
    : _("No cut is left to confirm on this page.");
  showCandidates(hit.candidates, { chosen: hit.state === "gold" && hit.pieces, isSettled: hit.state === "settled", onPick: pick });
  showEvidence(urlOf(hit, "/evidence"));
}

function moveCursor(index) {
  isUntouched = false;
  cursor = (index + hits.length) % hits.length;
  show();
  find("#occurrences").children[cursor].scrollIntoView({ block: "nearest" });
}

function toggleApart(index) {
  hits[index].apart = isOpen(hits[index]) && !hits[index].apart;
  show();
}

// Draws a decision at once, and moves to the next undecided hit.
function applyDecision(changed, state, saved) {
  changed.forEach((hit) => Object.assign(hit, { state, apart: false }));
  // What the server refused must not stay on screen as gold.
  saved.then((answer) => answer || holdKeys(whenSaved().then(reload)));
  const open = hits.filter(isOpen);
  // Those that were set apart get their turn once the rest are decided.
  if (open.every((hit) => hit.apart)) open.forEach((hit) => (hit.apart = false));
  const next = open.find((hit) => hits.indexOf(hit) >= cursor) ?? open[0];
  moveCursor(next ? hits.indexOf(next) : cursor);
}

function choose(chosen, piecesFor, how) {
  if (!chosen.length) return toast(_("No shown hit is left for that."));
  chosen.forEach((hit) => (hit.pieces = piecesFor(hit)));
  const choices = chosen.map(({ document, span, pieces }) => ({ document, span, pieces }));
  applyDecision(chosen, "gold", decide({ choices, how, revision }));
}

// Hits differ in their words, so "all" is all that are spelled like the current one.
function pick(pieces, all) {
  const current = hits[cursor];
  const alike = all ? included().filter((hit) => wordOf(hit) === wordOf(current)) : [current];
  choose(alike, () => pieces, all ? "bulk" : "single");
}

// Whether a decision may have taken the hit out of the search, or sent it to the end of the order.
function hasLeft(hit) {
  const movesByState = asked.get("status") || (asked.get("order") === "doubt" && hit.state === "gold");
  if (hit.state !== hit.found.status && movesByState) return true;
  const isRecut = !samePieces(hit.pieces, hit.found.pieces);
  return isRecut && asked.get("reading") !== "possible" && candidateOf(hit)?.fits !== hit.found.fits;
}

async function turnPage(event) {
  event.preventDefault();
  const url = new URL(event.currentTarget.href);
  holdKeys(new Promise(() => {})); // They were meant for the next page.
  await whenSaved();
  // The later hits have moved up into the places of those that left.
  url.searchParams.set("offset", url.searchParams.get("offset") - hits.filter(hasLeft).length);
  location.assign(url);
}

bind("Slash", () => find("#query input").select());
find("#query").addEventListener("submit", () => (sessionStorage.searchedAt = Date.now()));
find("#query").addEventListener("keydown", (event) => {
  if (event.code !== "Escape") return;
  event.preventDefault(); // A search box would empty itself.
  event.target.blur();
});
onAction("undo", () => {
  undo({}, reload);
  afterLearning(renewOdds);
});

if (workbench) {
  bindCandidates(listedCandidates, pick);
  bind("Space", () => toggleApart(cursor));
  bind("ArrowDown", () => moveCursor(cursor + 1));
  bind("ArrowUp", () => moveCursor(cursor - 1));
  onAction("confirm", () => {
    // A second Enter meant for the search box must not make a page of gold.
    const isEcho = isUntouched && Date.now() - sessionStorage.searchedAt < ECHO;
    if (isEcho) toast(_("Look the hits over, and press Enter again to confirm them."));
    else choose(included(), (hit) => hit.pieces, "bulk");
    isUntouched = false;
  });
  onAction("fit", () => {
    const fitting = (hit) => hit.candidates.find(({ fits }) => fits)?.pieces;
    choose(included().filter(fitting), fitting, "bulk");
  });
  onAction("cuts", () => editCuts(hits[cursor].pieces, (pieces, scope) => pick(pieces, scope === "all")));
  onAction("unsure", () => {
    const hit = hits[cursor];
    markUnsure(wordOf(hit), { document: hit.document, spans: [hit.span], revision }, (saved) => applyDecision([hit], "unsure", saved));
  });
  onAction("read", () => location.assign(urlOf(hits[cursor])));
  find("#next-page")?.addEventListener("click", turnPage);
  take(JSON.parse(find("script", workbench).textContent));
  // Choices that an earlier page left unsent are not in these hits yet.
  if (!isIdle()) holdKeys(whenSaved().then(reload));
}
