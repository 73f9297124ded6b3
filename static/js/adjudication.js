// Adjudication: a page of disputes, each resolved by the digit of one of its sides.

import { onAction, undo } from "./actions.js";
import { decideOncePerClick } from "./clicks.js";
import { editCuts } from "./dialogs.js";
import { bind, bindDigits, holdKeys } from "./keys.js";
import { _ } from "./language.js";
import { afterLearning } from "./learning.js";
import * as outbox from "./outbox.js";
import { alertUser, fetchFragment, find, findAll, make, toast } from "./page.js";

const WHILE_OPENING = 700;
let current;

const readingOf = (side) => JSON.parse(side.dataset.reading);

function focusOn(dispute) {
  current = dispute;
  for (const each of findAll(".dispute")) each.ariaCurrent = each === dispute;
  dispute?.scrollIntoView({ block: "nearest" });
}

function begin() {
  focusOn(find(".dispute"));
  if (!current && "opening" in find("#disputes").dataset) setTimeout(load, WHILE_OPENING);
}

async function load(place = {}) {
  await outbox.whenSaved();
  try {
    find("#disputes").replaceWith(await fetchFragment(`?${new URLSearchParams(place)}`));
    htmx.process(find("#disputes"));
    begin();
  } catch (error) {
    alertUser(_("The next disputes could not be fetched: {cause}", { cause: error.message }));
  }
}

function step(direction) {
  const disputes = findAll(".dispute");
  const next = disputes[disputes.indexOf(current) + direction];
  if (next) return focusOn(next);
  if (!current || direction < 0) return;
  holdKeys(load({ document: current.dataset.document, at: JSON.parse(current.dataset.span)[1] }));
}

function resolve(reading, side) {
  const dispute = current;
  for (const each of findAll(".side", dispute)) each.ariaPressed = each === side;
  const { document, span } = dispute.dataset;
  const revision = Number(find("#disputes").dataset.revision);
  const saved = outbox.send("adjudications", { ...reading, document: Number(document), span: JSON.parse(span), revision });
  saved.then((answer) => side && !answer && (side.ariaPressed = false));
  saved.then((answer) => answer && recount());
  step(1);
}

async function recount() {
  const fresh = await fetchFragment("?").catch(() => null);
  if (fresh) find("#waiting")?.replaceChildren(find("#waiting", fresh)?.textContent ?? _("Nothing is left to resolve."));
}

// Where the sentence start is in dispute too, the adjudicator's own cut becomes two sides to choose from.
function resolveAs(tokens) {
  const starts = [...new Set(findAll(".side", current).map((side) => readingOf(side).opens[0]))];
  if (starts.length === 1) return resolve({ tokens, opens: starts[0] });
  const sides = starts.map((opens, index) => {
    const drawn = tokens.map((pieces) => Object.assign(make("bdi", "pieces", ...pieces.map((piece) => make("span", "", piece))), { lang: "he" }));
    const word = Object.assign(make("span", "side-tokens", ...drawn), { dir: "rtl" });
    const side = make("button", "side", make("kbd", "", String(index + 1)), word, make("small", "", opens ? _("starts a sentence") : _("continues the sentence")));
    side.dataset.reading = JSON.stringify({ tokens, opens: tokens.map((_, token) => !token && opens) });
    return Object.assign(side, { type: "button", ariaPressed: false });
  });
  find(".sides", current).replaceChildren(...sides);
  toast(_("Now choose whether a sentence starts here."));
}

function oddsIn(root) {
  const keyOf = (odds) => {
    const { document, span } = odds.closest(".dispute").dataset;
    return `${document} ${span} ${odds.closest(".side").dataset.reading}`;
  };
  return new Map(findAll(".side-odds", root).map((odds) => [keyOf(odds), odds]));
}

async function renewOdds(place) {
  const fresh = await fetchFragment(`?${new URLSearchParams(place)}`).then(oddsIn, () => new Map());
  for (const [key, odds] of oddsIn(document)) if (fresh.has(key)) odds.replaceWith(fresh.get(key));
}

const undoLast = () =>
  undo({}, ({ document, at }) => {
    afterLearning(() => renewOdds({ document, at }));
    return load({ document, at });
  });

bindDigits((index) => {
  const side = current && findAll(".side", current)[index];
  if (side) resolve(readingOf(side), side);
  else if (current) toast(_("This dispute has no side {number}.", { number: index + 1 }));
});
bind("ArrowDown", () => step(1));
bind("ArrowUp", () => step(-1));
onAction("next", () => step(1));
onAction("previous", () => step(-1));
onAction("cuts", () => {
  if (!current) return;
  editCuts(readingOf(find(".side", current)).tokens.flat(), (pieces, scope) =>
    resolveAs(scope === "split" ? pieces.map((piece) => [piece]) : [pieces]),
  );
});
onAction("undo", undoLast);
decideOncePerClick('.side, [data-action="undo"], [data-scope], dialog .danger');

document.addEventListener("click", ({ target }) => {
  const [dispute, side] = [target.closest(".dispute"), target.closest(".side")];
  if (dispute) focusOn(dispute);
  if (side) resolve(readingOf(side), side);
  if (target.closest("[data-withdrawal]")) undoLast();
});
document.addEventListener("htmx:after:swap", () => {
  const key = find("[data-withdrawal]")?.dataset.withdrawal;
  if (!key) return;
  outbox.adopt(key);
  load();
});

begin();
if (!outbox.isIdle()) outbox.whenSaved().then(() => load());
