// Lint: fix or dismiss one finding at a time.

import { undo } from "./actions.js";
import { editCuts } from "./dialogs.js";
import { bind } from "./keys.js";
import { _ } from "./language.js";
import { fetchFragment, find, findAll, toast } from "./page.js";
import { samePieces } from "./panel.js";
import { act, go, listen, redraw, step } from "./step.js";

const POLL_EVERY = 700;

const shown = () => findAll("[data-occurrence]").map((row) => JSON.parse(row.dataset.occurrence));
const suspects = () => shown().filter((row) => row.proposed);
const focused = () => shown()[step().row];
const scope = () => ({ document: Number(step().document), revision: Number(step().revision) });

function recut(rows, piecesFor) {
  const changed = rows.filter((row) => !samePieces(row.pieces, piecesFor(row)));
  if (!changed.length) return dismiss(rows.filter((row) => row.proposed));
  const { document, revision } = scope();
  const choices = changed.map((row) => ({ document, span: row.span, pieces: piecesFor(row) }));
  const overrules = "adjudicates" in step() && changed.some((row) => row.colleague);
  act("decisions", { choices, revision, how: overrules ? "adjudicated" : null });
}

function dismiss(rows) {
  if (rows.length) act("dismissals", { ...scope(), spans: rows.map((row) => row.span) });
  else toast(_("It is cut that way already."));
}

const pick = (pieces, all) => recut(all ? shown() : [focused()], () => pieces);
const moveBy = (rows) => () => focused() && go({ row: (Number(step().row) + rows + shown().length) % shown().length });

listen(pick, {
  fix: () => recut(suspects(), (row) => row.proposed),
  dismiss: () => dismiss(suspects()),
  cuts: () => editCuts(focused().pieces, (pieces, extent) => pick(pieces, extent === "all")),
  next: () => go({ at: step().next, row: 0 }),
  previous: () => go({ at: step().previous, row: 0 }),
  undo: () => undo({}, ({ document, at }) => redraw({ document, undone: at })),
});
bind("ArrowDown", moveBy(1));
bind("ArrowUp", moveBy(-1));
document.addEventListener("click", ({ target }) => {
  const row = findAll("[data-occurrence]").indexOf(target.closest("[data-occurrence]"));
  if (row >= 0) go({ row });
});

// A finding must not change under the fingers, so while one is shown, only the counts above it do.
async function recount() {
  const old = find("#step > header");
  const fragment = await fetchFragment(step().url).catch(() => null);
  const fresh = fragment && find("#step > header", fragment);
  if (fresh && !find("[data-checking]", fresh)) old.replaceWith(fresh);
}

setInterval(() => find("[data-checking]") && (focused() ? recount() : redraw()), POLL_EVERY);
