// Review: the queue, one group at a time. Items are fetched ahead and keep their order once fetched.

import { bindCandidates, decide, markUnsure, onAction, undo } from "./actions.js";
import { editCuts } from "./dialogs.js";
import { bind } from "./keys.js";
import * as outbox from "./outbox.js";
import { alertUser, api, count, find, make, toast, urlOfToken } from "./page.js";
import { markBreaks, showCandidates, showEvidence, showOccurrences } from "./panel.js";

const AHEAD = 6;
const MOST_SKIPPED = 150;
const RETRY_AFTER = 1000;
const items = [];
let position = 0;
let fetching = false;
let exhausted = false;

const isOpen = (row) => row.state === "machine";
const placeOf = (item) => `${item.document}:${item.spans[0][0]}`;

async function fetchItems(parameters) {
  const query = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), ...parameters });
  const response = await fetch(`${api}/queue?${query}`);
  const answer = await response.json();
  if (!response.ok) alertUser(answer.error);
  return answer.items.map((item) => {
    const { pieces } = item.candidates[0];
    const rows = item.spans.map((span, index) => {
      const [before, after] = item.contexts[index].map(markBreaks);
      return { span, before, after, pieces, state: "machine", apart: false };
    });
    return { ...item, rows, cursor: 0, unsaved: 0 };
  });
}

async function refill() {
  const limit = position + 1 + AHEAD - items.length;
  if (fetching || limit <= 0) return;
  fetching = true;
  const [wasWaiting, wasSaving] = [!items[position], !outbox.isIdle()];
  const held = items.filter((item) => item.unsaved || item.rows.some(isOpen)).slice(-MOST_SKIPPED);
  const known = new Set(items);
  const fresh = await fetchItems({ limit, skip: held.map(placeOf) }).catch(() => null);
  fetching = false;
  if (!fresh) return setTimeout(refill, RETRY_AFTER);
  const wasEmpty = !items[position];
  // An undo may have brought one of these groups back meanwhile.
  const returned = new Set(items.filter((item) => !known.has(item)).map(placeOf));
  items.push(...fresh.filter((item) => !returned.has(placeOf(item))));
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
  const row = item.rows[item.cursor];
  const source = find("#item-source");
  source.href = urlOfToken(item.document, row.span[0]);
  find("bdi", source).textContent = item.title;
  find("#item-count").textContent = count(item.rows.length, "occurrence");
  find('[data-action="confirm"]').style.visibility = item.unsuggested ? "hidden" : "";
  find("#item").dataset.place = placeOf(item);
  showOccurrences(item.rows, item.cursor, { onFocus: moveCursor, onToggle: toggleApart });
  find("#wider").replaceChildren(row.before, make("mark", "", row.pieces.join("")), row.after);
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
  const row = items[position].rows[index];
  row.apart = isOpen(row) && !row.apart;
  show();
}

function step(direction) {
  position = Math.max(0, Math.min(position + direction, items.length));
  show();
  refill();
}

function shownRows(item) {
  const open = item.rows.filter(isOpen);
  return (open.length ? open : item.rows).filter((row) => !row.apart);
}

const targetOf = (item, rows) => ({ document: item.document, revision: item.revision, spans: rows.map((row) => row.span) });

function settle(item, rows, changes, saved) {
  rows.forEach((row) => Object.assign(row, changes, { apart: false }));
  item.unsaved++;
  saved.then(() => item.unsaved--);
  const open = item.rows.filter(isOpen);
  if (!open.length) return step(1);
  // Those that were set apart get their turn once the rest are decided.
  if (open.every((row) => row.apart)) open.forEach((row) => (row.apart = false));
  moveCursor(item.rows.indexOf(open.find((row) => item.rows.indexOf(row) > item.cursor) ?? open[0]));
}

function pick(pieces, all) {
  const item = items[position];
  const rows = all ? shownRows(item) : [item.rows[item.cursor]];
  if (rows.length) settle(item, rows, { state: "gold", pieces }, decide({ ...targetOf(item, rows), pieces }));
}

const withItem = (action) => (...parameters) => {
  if (items[position]) action(items[position], ...parameters);
  else if (!exhausted) toast("The next group has not arrived yet, so that key did nothing.");
};

bindCandidates(() => items[position]?.candidates ?? [], pick);
bind("Space", withItem((item) => toggleApart(item.cursor)));
bind("ArrowDown", withItem((item) => moveCursor(item.cursor + 1)));
bind("ArrowUp", withItem((item) => moveCursor(item.cursor - 1)));
onAction("confirm", withItem((item) => {
  if (!item.rows.some(isOpen)) step(1);
  else if (item.unsuggested) toast("No candidate is suggested here: choose by its digit.");
  else pick(item.candidates[0].pieces, true);
}));
onAction("next", () => step(1));
onAction("previous", () => step(-1));
onAction("cuts", withItem((item) => editCuts(item.rows[item.cursor].pieces, (pieces, scope) => pick(pieces, scope === "all"))));
onAction("unsure", withItem((item) => {
  const rows = [item.rows[item.cursor]];
  markUnsure(rows[0].pieces.join(""), targetOf(item, rows), (saved) => settle(item, rows, { state: "unsure" }, saved));
}));
onAction("undo", () => undo({}, async (undone) => {
  const [again] = await fetchItems({ limit: 1, again: `${undone.document}:${undone.at}` });
  // The group comes back as it now stands, in place of every older showing of it.
  const starts = [undone.at, ...(again?.spans.map(([start]) => start) ?? [])];
  const overlaps = (item) => item.document === undone.document && item.spans.some(([start]) => starts.includes(start));
  const [past, coming] = [items.slice(0, position), items.slice(position)].map((part) => part.filter((item) => !overlaps(item)));
  items.splice(0, items.length, ...past, ...(again ? [again] : []), ...coming);
  position = past.length;
  step(0);
}));

outbox.events.addEventListener("idle", () => {
  htmx.trigger(document.body, "saved");
  refill();
});
if (outbox.isIdle()) refill();
