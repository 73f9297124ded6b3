// Sweep: a sentence at a time. Fix any cut, and Enter confirms the rest as they are drawn.

import { onAction } from "./actions.js";
import { bind } from "./keys.js";
import { _ } from "./language.js";
import { find, findAll, toast } from "./page.js";
import { Passage, needsChoice, isDoubtful, isOpen, piecesOf, startOf } from "./passage.js";
import { installTools } from "./token-tools.js";

const sentenceOf = (token) => findAll(".token", token.closest(".sentence"));
const isUnswept = (token) => ["machine", "settled"].includes(token.dataset.state);

// Where the eye should go first in a sentence: its first doubtful token, else its first undecided one.
function isLanding(token) {
  const sentence = sentenceOf(token);
  return token === (sentence.find(isDoubtful) ?? sentence.find(isOpen) ?? sentence.find(isUnswept) ?? sentence[0]);
}

const needsSweeping = (token) => isUnswept(token) && isLanding(token);

function onFocus() {
  const sentences = findAll(".sentence", passage.root);
  const current = sentences.indexOf(passage.focused.closest(".sentence"));
  sentences.forEach((sentence, index) => (sentence.dataset.distance = index - current));
  find("#to-read").search = `?at=${startOf(passage.focused)}`;
}

function stepWithin(direction, passes) {
  const sentence = sentenceOf(passage.focused);
  const token = passage.beyond(passage.focused, direction).find((each) => sentence.includes(each) && passes(each));
  passage.focus(token ?? passage.focused);
}

function stepSentence(direction, passes) {
  return passage.move(direction, passes, sentenceOf(passage.focused).at(direction > 0 ? -1 : 0));
}

const toNextDoubt = () => stepWithin(1, passage.unsuggested ? isOpen : isDoubtful);

function onPick(pieces) {
  if (passage.focused.dataset.state === "excluded") return;
  passage.choose([[passage.focused, pieces]]);
  toNextDoubt();
}

function confirmSentence() {
  const rest = sentenceOf(passage.focused).filter(isUnswept);
  if (passage.unsuggested && rest.some(isOpen)) {
    passage.focus(rest.find(isOpen));
    return toast(_("Nothing is suggested here: choose each underlined token by its digit first."));
  }
  if (rest.length) passage.choose(rest.map((token) => [token, piecesOf(token)]), "sweep");
  if (!stepSentence(1, needsSweeping)) toast(_("That was the last sentence of the document."));
}

const passage = new Passage({ onFocus, onPick, steady: () => sentenceOf(passage.focused) });
installTools(passage, { onPick, onMarked: toNextDoubt, stopsAt: isLanding });
onAction("confirm", confirmSentence);
onAction("next", () => stepWithin(1, needsChoice));
onAction("previous", () => stepWithin(-1, needsChoice));
bind("ArrowDown", () => stepSentence(1, isLanding));
bind("ArrowUp", () => stepSentence(-1, isLanding));
passage.focus(sentenceOf(passage.focused).find(isLanding));
