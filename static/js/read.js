// Read: the text in order, stopping at each token that needs a choice.

import { onAction } from "./actions.js";
import { bind } from "./keys.js";
import { _ } from "./language.js";
import { find, toast } from "./page.js";
import { markBreaks, showOccurrences } from "./panel.js";
import { Passage, candidatesOf, needsChoice, isDoubtful, isOpen, piecesOf, startOf } from "./passage.js";
import { installTools } from "./token-tools.js";

const CONTEXT_TOKENS = 5;
const skipSure = find("#skip-sure");
const apart = new Set();
let group = [];

const stopsAt = (token) => (skipSure.checked && !passage.unsuggested ? isDoubtful(token) : needsChoice(token));
const awaitsChoice = (token) => stopsAt(token) && isOpen(token);

// The server says which tokens go together, but some may have been decided since.
const groupOf = (focused) => passage.tokens.filter((token) => isOpen(token) && token.dataset.group === focused.dataset.group);

function context(token, direction) {
  const range = document.createRange();
  const edge = passage.beyond(token, direction).slice(0, CONTEXT_TOKENS).at(-1);
  if (!edge) return "";
  direction > 0 ? range.setStartAfter(token) : range.setStartBefore(edge);
  direction > 0 ? range.setEndAfter(edge) : range.setEndBefore(token);
  return markBreaks(range.toString());
}

function onFocus() {
  const { focused } = passage;
  group.forEach((token) => token.classList.remove("kin"));
  group = isOpen(focused) ? groupOf(focused) : [focused];
  const occurrences = group.map((token) => {
    const isApart = apart.has(startOf(token));
    token.classList.toggle("kin", !isApart && group.length > 1);
    const { state } = token.dataset;
    return { before: context(token, -1), after: context(token, 1), pieces: piecesOf(token), state, apart: isApart };
  });
  find("#group").hidden = group.length < 2;
  showOccurrences(occurrences, group.indexOf(focused), {
    onFocus: (index) => passage.focus(group[index]),
    onToggle: (index) => toggleApart(group[index]),
  });
  return group.length > 1;
}

function toggleApart(token) {
  if (!apart.delete(startOf(token))) apart.add(startOf(token));
  onFocus();
}

function advance() {
  if (!passage.move(1, awaitsChoice)) toast(_("That was the last one: the document ends here."));
}

function onPick(pieces, all) {
  const { focused } = passage;
  const tokens = all && group.length > 1 ? group.filter((token) => !apart.has(startOf(token))) : [focused];
  if (!tokens.length || focused.dataset.state === "excluded") return;
  passage.choose(tokens.map((token) => [token, pieces]));
  if (tokens.includes(focused)) advance();
  else passage.focus(focused);
}

function takeFirst(all) {
  const { focused } = passage;
  // On gold, Enter agrees with it: it must never put the machine's guess in a person's place.
  if (focused.dataset.state === "gold") return advance();
  if (passage.unsuggested && needsChoice(focused)) return toast(_("No candidate is suggested here: choose by its digit."));
  onPick(candidatesOf(focused)[0].pieces, all);
}

const stepInGroup = (step) => passage.focus(group.at((group.indexOf(passage.focused) + step) % group.length));

const passage = new Passage({ onFocus, onPick, steady: () => [passage.focused] });
installTools(passage, { onPick, onMarked: advance, stopsAt });
bind("Enter", () => takeFirst(false));
bind("Shift+Enter", () => takeFirst(true));
bind("Space", () => group.length > 1 && toggleApart(passage.focused));
bind("ArrowDown", () => stepInGroup(1));
bind("ArrowUp", () => stepInGroup(-1));
onAction("next", () => passage.move(1, stopsAt));
onAction("previous", () => passage.move(-1, stopsAt));

skipSure.checked = localStorage.skipSure === "true";
skipSure.addEventListener("change", () => (localStorage.skipSure = skipSure.checked));
const wasAskedFor = new URLSearchParams(location.search).has("at");
passage.focus(wasAskedFor ? passage.focused : (passage.tokens.find(awaitsChoice) ?? passage.focused));
