// Review: the queue, one group at a time. Items are fetched ahead and keep their order once fetched.

import { bindCandidates, decide, markUnsure, onAction, sendUndo, undo } from "./actions.js";
import { editCuts } from "./dialogs.js";
import { bind } from "./keys.js";
import { _, ngettext } from "./language.js";
import { afterLearning } from "./learning.js";
import { watchAffixes } from "./new-affixes.js";
import * as outbox from "./outbox.js";
import { find, make, toast, urlOfToken } from "./page.js";
import { listedCandidates, showCandidates, showEvidence, showOccurrences } from "./panel.js";
import { fetchItems, fetchUpdate, isOpen, overlap, placeOf, rowAt } from "./queue.js";

const AHEAD = 6;
const MOST_SKIPPED = 150;
const RETRY_AFTER = 1000;
const items = [];
// Each item as it was before an action of this page, so that Z need not wait for the server.
const undoStack = [];
let position = 0;
let fetching = false;
let exhausted = false;

const isPending = (item) => item.unsaved || item.rows.some(isOpen);

async function refill() {
  const limit = position + 1 + AHEAD - items.length;
  if (fetching || limit <= 0) return;
  fetching = true;
  const [wasWaiting, wasSaving] = [!items[position], !outbox.isIdle()];
  const pending = items.filter(isPending);
  const fresh = await fetchItems({ limit, skip: pending.slice(-MOST_SKIPPED).map(placeOf) }).catch(() => null);
  fetching = false;
  if (!fresh) return setTimeout(refill, RETRY_AFTER);
  const wasEmpty = !items[position];
  // An undo may have brought one of these groups back meanwhile.
  const returned = items.filter((item) => isPending(item) && !pending.includes(item));
  items.push(...fresh.filter((item) => !returned.some((other) => overlap(item, other))));
  exhausted = fresh.length === 0;
  if (wasWaiting || wasEmpty) show();
  // What was being saved may have kept the rest of its group out of this answer.
  if (fresh.length || (wasSaving && outbox.isIdle())) refill();
}

function show() {
  const item = items[position];
  find("#item").hidden = !item;
  find("#queue-end").hidden = Boolean(item) || !exhausted;
  find("#queue-wait").hidden = Boolean(item) || exhausted;
  if (!item) return;
  item.wasShown = true;
  const row = item.rows[item.cursor];
  const source = find("#item-source");
  source.href = urlOfToken(item.document, row.span[0]);
  find("bdi", source).textContent = item.title;
  find("#item-reference").textContent = row.reference;
  find("#item-count").textContent = ngettext("{n} occurrence", "{n} occurrences", item.rows.length);
  find('[data-action="confirm"]').style.visibility = item.unsuggested ? "hidden" : "";
  find("#spot-check").hidden = !item.spot_check || item.unsuggested;
  find("#item").dataset.place = placeOf(item);
  const selectable = selectableRows(item);
  const occurrences = item.rows.map((each) => ({ ...each, selectable: selectable.includes(each) }));
  showOccurrences(occurrences, item.cursor, { onFocus: moveCursor, onToggle: toggleApart });
  find("#wider").replaceChildren(row.before, make("mark", "", row.pieces.join("")), row.after);
  find("#token-remarks").textContent = row.remarks.join("\n");
  const chosen = row.state === "gold" && row.pieces;
  showCandidates(item.candidates, { chosen, unsuggested: item.unsuggested, hasGroup: item.rows.length > 1, onPick: pick });
  showEvidence(urlOfToken(item.document, row.span[0], "/evidence"));
}

function moveCursor(index) {
  const item = items[position];
  item.cursor = (index + item.rows.length) % item.rows.length;
  show();
}

function toggleApart(index) {
  const item = items[position];
  const row = item.rows[index];
  if (selectableRows(item).includes(row)) row.apart = !row.apart;
  else toast(_("That occurrence is decided, so a choice for all leaves it alone."));
  show();
}

function step(direction) {
  position = Math.max(0, Math.min(position + direction, items.length));
  show();
  refill();
}

// A choice for all takes the undecided rows or, once there are none, all of them again.
const selectableRows = (item) => (item.rows.some(isOpen) ? item.rows.filter(isOpen) : item.rows);

const targetOf = (item, rows) => ({ document: item.document, revision: item.revision, spans: rows.map((row) => row.span) });

// Makes the item the one on screen, and then goes on from where the queue was.
function bringBack(item, replaces = (other) => other === item) {
  const [past, coming] = [items.slice(0, position), items.slice(position)].map((part) => part.filter((other) => !replaces(other)));
  items.splice(0, items.length, ...past, item, ...coming);
  position = past.length;
  step(0);
}

// Draws the item as the server has it, and takes the revision that lets a new choice through.
async function reload(item, kept = {}) {
  await outbox.whenSaved();
  const { changes } = item;
  const update = await fetchUpdate(item).catch(() => undefined);
  if (update === undefined || changes !== item.changes) return setTimeout(reload, RETRY_AFTER, item, kept);
  if (update) Object.assign(item, update, kept, { cursor: Math.min(item.cursor, update.rows.length - 1) });
  else item.rows.forEach((row) => Object.assign(row, { state: "excluded", open: false }));
  if (item === items[position]) show();
}

async function whileSaving(item, saved) {
  item.changes++;
  item.unsaved++;
  const answer = await saved;
  item.unsaved--;
  return answer;
}

// Draws a decision at once and moves on. If the server refuses it, it is taken off the screen again.
function applyDecision(item, rows, changes, saved) {
  const before = { rows: structuredClone(item.rows), cursor: item.cursor };
  undoStack.push({ item, before });
  rows.forEach((row) => Object.assign(row, changes, { open: false, apart: false }));
  whileSaving(item, saved).then((answer) => {
    if (answer) return;
    item.rows = before.rows;
    if (item === items[position]) show();
    reload(item);
  });
  const open = item.rows.filter(isOpen);
  if (!open.length) return step(1);
  // Those that were set apart get their turn once the rest are decided.
  if (open.every((row) => row.apart)) open.forEach((row) => (row.apart = false));
  moveCursor(item.rows.indexOf(open.find((row) => item.rows.indexOf(row) > item.cursor) ?? open[0]));
}

function pick(pieces, all) {
  const item = items[position];
  const rows = all ? selectableRows(item).filter((row) => !row.apart) : [item.rows[item.cursor]];
  if (rows.length) applyDecision(item, rows, { state: "gold", pieces }, decide({ ...targetOf(item, rows), pieces }));
}

const withItem = (action) => (...parameters) => {
  if (items[position]) action(items[position], ...parameters);
  else if (!exhausted) toast(_("The next group has not arrived yet, so that key did nothing."));
};

bindCandidates(() => (items[position] ? listedCandidates() : []), pick);
bind("Space", withItem((item) => toggleApart(item.cursor)));
bind("ArrowDown", withItem((item) => moveCursor(item.cursor + 1)));
bind("ArrowUp", withItem((item) => moveCursor(item.cursor - 1)));
onAction("confirm", withItem((item) => {
  if (!item.rows.some(isOpen)) step(1);
  else if (item.unsuggested) toast(_("No candidate is suggested here: choose by its digit."));
  else pick(item.candidates[0].pieces, true);
}));
onAction("next", () => step(1));
onAction("previous", () => step(-1));
onAction("cuts", withItem((item) => editCuts(item.rows[item.cursor].pieces, (pieces, scope) => pick(pieces, scope === "all"))));
onAction("unsure", withItem((item) => {
  const rows = [item.rows[item.cursor]];
  markUnsure(rows[0].pieces.join(""), targetOf(item, rows), (saved) => applyDecision(item, rows, { state: "unsure" }, saved));
}));
onAction("undo", () => {
  afterLearning(renewOdds);
  if (!undoStack.length) return undo({}, returnTo, () => {});
  const { item, before } = undoStack.pop();
  // Unlearning takes seconds, in which the server's odds still lean to the undone cut.
  whileSaving(item, sendUndo({})).then(() => reload(item, { candidates: item.candidates }));
  bringBack(Object.assign(item, before));
});

// Groups that were fetched between a choice and its unlearning lean to the undone cut. Each keeps its rows.
function renewOdds() {
  for (const item of items.slice(position).filter(isPending)) {
    fetchUpdate(item).then((update) => {
      if (!update) return;
      item.candidates = update.candidates;
      item.rows.filter(isOpen).forEach((row) => (row.pieces = item.candidates[0].pieces));
      if (item === items[position]) show();
    }, () => {});
  }
}

// For an action from before this page was loaded. Its group takes the place of every other showing of it.
async function returnTo({ document, at }) {
  const [item] = await fetchItems({ again: `${document}:${at}` });
  if (!item) return;
  item.cursor = Math.max(rowAt(item, document, at), 0);
  bringBack(item, (other) => overlap(item, other));
}

// The groups that were fetched ahead lack the new candidates. The one on screen keeps its digits.
watchAffixes(() => {
  items.push(...items.splice(position + 1).filter((item) => item.changes));
  if (items[position]) reload(items[position]);
  refill();
});

outbox.events.addEventListener("idle", () => {
  htmx.trigger(document.body, "saved");
  refill();
});
if (outbox.isIdle()) refill();
