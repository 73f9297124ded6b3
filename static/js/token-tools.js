// What Read and Sweep can both do to the focused token besides choosing: cut, mark, split, join, exclude.

import { bindCandidates, markUnsure, onAction, undo } from "./actions.js";
import { ask, editCuts } from "./dialogs.js";
import { bind, holdKeys } from "./keys.js";
import { _ } from "./language.js";
import { mendText } from "./mending.js";
import { send } from "./outbox.js";
import { find, findAll } from "./page.js";
import { listedCandidates } from "./panel.js";
import { piecesOf, spanOf, startOf } from "./passage.js";

export function installTools(passage, { onPick, onMarked, stopsAt }) {
  const onFocused = () => ({ ...passage.target, spans: [spanOf(passage.focused)] });
  const word = () => passage.focused.textContent;

  function edit(kind, fields = {}) {
    const offset = startOf(passage.focused);
    holdKeys(send("edits", { ...onFocused(), kind, ...fields }).then(() => passage.goTo(offset)));
  }

  function exclusion(tokens) {
    const spans = [[startOf(tokens[0]), spanOf(tokens.at(-1))[1]]];
    getSelection().removeAllRanges();
    edit(tokens.every((token) => token.dataset.state === "excluded") ? "include" : "exclude", { spans });
  }

  function selectedTokens() {
    const selection = getSelection();
    const tokens = selection.isCollapsed ? [] : passage.tokens.filter((token) => selection.containsNode(token, true));
    return tokens.length ? tokens : [passage.focused];
  }

  const remark = (kind, question) => () => {
    const target = onFocused();
    ask({ ...question(), word: word() }, (text) => send("remarks", { ...target, kind, text }));
  };

  bindCandidates(listedCandidates, onPick);
  bind("Shift+ArrowLeft", () => passage.move(1, () => true));
  bind("Shift+ArrowRight", () => passage.move(-1, () => true));
  bind("PageDown", () => passage.turn(1, stopsAt));
  bind("PageUp", () => passage.turn(-1, stopsAt));

  onAction("cuts", () =>
    editCuts(piecesOf(passage.focused), (pieces, scope) =>
      scope === "split" ? edit("split", { pieces }) : onPick(pieces, scope === "all"),
    ),
  );
  onAction("unsure", () => {
    const token = passage.focused;
    markUnsure(word(), onFocused(), (saved) => {
      passage.paint(token, "unsure", saved);
      onMarked();
    });
  });
  onAction("undo", () => undo({ document: passage.target.document }, (undone) => passage.returnTo(undone.at), () => passage.refreshWhenQuiet()));
  onAction("note", remark("note", () => ({ title: _("A note on"), label: _("Note") })));
  onAction("typo", remark("typo", () => ({ title: _("A typo:"), label: _("Its correct form (empty clears the mark)"), value: word(), hebrew: true })));
  onAction("mend", () => {
    const tokens = selectedTokens();
    const range = document.createRange();
    range.setStartBefore(tokens[0]);
    range.setEndAfter(tokens.at(-1));
    mendText(passage.target.document, [startOf(tokens[0]), spanOf(tokens.at(-1))[1]], range.toString());
  });
  onAction("join", () => edit("join"));
  onAction("break", () => edit("opensSentence" in passage.focused.dataset ? "join-sentence" : "split-sentence"));
  onAction("exclude", () => exclusion(selectedTokens()));
  onAction("exclude-line", () => exclusion(findAll(".token", passage.focused.closest("p"))));
  onAction("exclude-pattern", () => {
    const value = find('[data-action="exclude-pattern"]').dataset.example;
    const label = _("A regular expression. This one takes speaker labels: short lines that end in a colon.");
    ask({ title: _("Exclude the lines that match"), word: "", label, value }, (pattern) => edit("exclude-lines", { pattern }));
  });
}
