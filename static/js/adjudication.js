// Adjudication: a page of disputes, each settled by the digit of one of its sides.

import { onAction, undo } from "./actions.js";
import { editCuts } from "./dialogs.js";
import { bind, bindDigits, holdKeys } from "./keys.js";
import * as outbox from "./outbox.js";
import { alertUser, fetchFragment, find, findAll, toast } from "./page.js";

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
    begin();
  } catch (error) {
    alertUser(`The next disputes could not be fetched: ${error.message}`);
  }
}

function step(direction) {
  const disputes = findAll(".dispute");
  const next = disputes[disputes.indexOf(current) + direction];
  if (next) return focusOn(next);
  if (!current || direction < 0) return;
  holdKeys(load({ document: current.dataset.document, at: JSON.parse(current.dataset.span)[1] }));
}

function settle(reading, side) {
  const dispute = current;
  for (const each of findAll(".side", dispute)) each.ariaPressed = each === side;
  const { document, span } = dispute.dataset;
  const revision = Number(find("#disputes").dataset.revision);
  const saved = outbox.send("adjudications", { ...reading, document: Number(document), span: JSON.parse(span), revision });
  saved.then((answer) => side && !answer && (side.ariaPressed = false));
  step(1);
}

const undoLast = () => undo({}, ({ document, at }) => load({ document, at }));

bindDigits((index) => {
  const side = current && findAll(".side", current)[index];
  if (side) settle(readingOf(side), side);
  else if (current) toast(`This dispute has no side ${index + 1}.`);
});
bind("ArrowDown", () => step(1));
bind("ArrowUp", () => step(-1));
onAction("next", () => step(1));
onAction("previous", () => step(-1));
onAction("cuts", () => {
  if (!current) return;
  const first = find(".side", current);
  const { tokens, opens } = readingOf(first);
  editCuts(tokens.flat(), (pieces, scope) => settle({ opens, tokens: scope === "split" ? pieces.map((piece) => [piece]) : [pieces] }));
});
onAction("undo", undoLast);

document.addEventListener("click", ({ target }) => {
  const [dispute, side] = [target.closest(".dispute"), target.closest(".side")];
  if (dispute) focusOn(dispute);
  if (side) settle(readingOf(side), side);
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
