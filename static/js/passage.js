// The part of a document that Read and Sweep show: its tokens, the focus, and keeping both fresh.

import { decide } from "./actions.js";
import { holdKeys, lastPress } from "./keys.js";
import { _, ngettext } from "./language.js";
import { afterLearning } from "./learning.js";
import * as outbox from "./outbox.js";
import { alertUser, fetchFragment, find, findAll, make, urlOfToken } from "./page.js";
import { cutWord, inOrderOf, pieceSpans, samePieces, showCandidates, showEvidence } from "./panel.js";

const QUIET_BEFORE_REFRESH = 200;
const MOST_CHANGES_LISTED = 6;

export const startOf = (token) => Number(token.dataset.start);
export const spanOf = (token) => [startOf(token), Number(token.dataset.end)];
export const piecesOf = (token) => [...token.children].map((piece) => piece.textContent);
export const needsChoice = (token) => "candidates" in token.dataset && token.dataset.state !== "excluded";
export const isOpen = (token) => token.dataset.state === "machine";
export const isDoubtful = (token) => isOpen(token) && token.dataset.shade > 0;

export function candidatesOf(token) {
  const pairs = JSON.parse(token.dataset.candidates ?? "null") ?? [[[token.textContent], 1]];
  return pairs.map(([pieces, p]) => ({ pieces, p }));
}

export class Passage {
  // `screen` has onPick(pieces, all); onFocus(), which returns true if it shows a group; and steady(), the
  // tokens that must not change under the user.
  constructor(screen) {
    this.screen = screen;
    this.painted = new Map();
    // Copies of tokens as they were before a choice, by span; and those that the last undo has brought back.
    this.beforeChoice = new Map();
    this.undone = new Map();
    // By span, the pieces that were suggested before the last choice, for the tokens whose suggestion has changed.
    this.changed = new Map();
    this.adopt(find("#passage"));
    this.focused = this.tokenAt(Number(this.root.dataset.at));
    const showLearnt = () => {
      this.undone.clear();
      this.refreshWhenQuiet();
    };
    outbox.events.addEventListener("idle", () => {
      this.refreshWhenQuiet();
      afterLearning(showLearnt);
    });
    window.addEventListener("focus", () => this.refreshWhenQuiet());
    document.addEventListener("click", (event) => {
      const token = event.target.closest(".token");
      if (token && getSelection().isCollapsed) this.focus(token);
    });
  }

  get target() {
    return { document: Number(this.root.dataset.document), revision: Number(this.root.dataset.revision) };
  }

  get unsuggested() {
    return "unsuggested" in this.root.dataset;
  }

  tokenAt(offset) {
    return this.tokens.find((token) => spanOf(token)[1] > offset) ?? this.tokens.at(-1);
  }

  adopt(root) {
    this.root?.replaceWith(root);
    this.root = root;
    htmx.process(root);
    this.tokens = findAll(".token", root);
    // A part may have been fetched before the server had the latest choices in it.
    for (const token of this.tokens) this.painted.get(String(spanOf(token)))?.(token);
    this.drawUndone();
    const next = root.dataset.next;
    this.ahead = next && { offset: next, part: this.fetchPart(next).catch(() => null) };
  }

  async fetchPart(offset) {
    return find("#passage", await fetchFragment(`${location.pathname}?at=${offset}`));
  }

  focus(token, scroll = true) {
    this.focused.classList.remove("focus");
    this.focused = token;
    token.classList.add("focus");
    findAll("[data-lit]", this.root).forEach((lit) => delete lit.dataset.lit);
    const { state, remarks } = token.dataset;
    find("#token-state").textContent = find("#token-state").dataset[state];
    find("#token-remarks").textContent = remarks ?? "";
    const hasGroup = this.screen.onFocus();
    showCandidates(state === "excluded" ? [] : candidatesOf(token), {
      chosen: state === "gold" && piecesOf(token),
      unsuggested: this.unsuggested,
      isSettled: state === "settled",
      hasGroup,
      onPick: this.screen.onPick,
    });
    showEvidence(urlOfToken(this.target.document, startOf(token), "/evidence"), (witnesses) => {
      for (const other of this.tokens) {
        const number = other.dataset.state !== "excluded" && witnesses.get(other.dataset.form);
        if (number) other.dataset.lit = number;
      }
    });
    if (scroll) token.scrollIntoView({ block: "nearest" });
    clearTimeout(this.urlTimer);
    // Browsers ration history calls, so the address follows only once the focus rests.
    this.urlTimer = setTimeout(() => history.replaceState(null, "", `?at=${startOf(token)}`), 150);
  }

  // Moves to the next (1) or previous (-1) token that passes, into the neighbouring part if need be.
  move(direction, passes, from = this.focused) {
    const ahead = this.beyond(from, direction).find(passes);
    if (ahead) this.focus(ahead);
    else this.turn(direction, passes);
    return Boolean(ahead || this.neighbour(direction));
  }

  beyond(token, direction) {
    const index = this.tokens.indexOf(token);
    return direction > 0 ? this.tokens.slice(index + 1) : this.tokens.slice(0, index).reverse();
  }

  neighbour(direction) {
    return this.root.dataset[direction > 0 ? "next" : "previous"];
  }

  turn(direction, passes) {
    const offset = this.neighbour(direction);
    if (offset === undefined) return this.focus(this.focused);
    const work = this.show(offset, this.ahead?.offset === offset && this.ahead.part).then(() => {
      const tokens = direction > 0 ? this.tokens : this.tokens.toReversed();
      this.focus(tokens.find(passes) ?? tokens.at(-1));
    });
    holdKeys(work);
  }

  async show(offset, fetched) {
    try {
      this.adopt((await fetched) || (await this.fetchPart(offset)));
    } catch (error) {
      alertUser(_("That part could not be fetched: {cause}", { cause: error.message }));
      throw error;
    }
  }

  // For after an action has been answered, when the server has all that came before it too.
  async goTo(offset) {
    this.painted.clear();
    this.undone.clear();
    await this.show(offset);
    this.focus(this.tokenAt(offset));
  }

  // Unlearning takes seconds, in which the server would put the undone cut first and so swap the digits.
  async returnTo(offset) {
    await this.goTo(offset);
    for (const span of this.tokens.filter(isOpen).map((token) => String(spanOf(token)))) {
      if (this.beforeChoice.has(span)) this.undone.set(span, this.beforeChoice.get(span));
      this.beforeChoice.delete(span);
    }
    this.drawUndone();
    this.focus(this.focused);
  }

  drawUndone() {
    for (const token of this.tokens.filter(isOpen)) {
      const was = this.undone.get(String(spanOf(token)));
      if (!was) continue;
      Object.assign(token.dataset, { candidates: was.dataset.candidates, shade: was.dataset.shade });
      token.replaceChildren(...pieceSpans(piecesOf(was)));
    }
  }

  // Shows the choices as made at once; they stay marked as unsaved until the server has them.
  choose(choices, how) {
    const body = choices.map(([token, pieces]) => ({ document: this.target.document, span: spanOf(token), pieces }));
    const saved = decide({ revision: this.target.revision, choices: body, how });
    this.undone.clear();
    this.changed.clear();
    for (const [token, pieces] of choices) {
      if (isOpen(token) && needsChoice(token)) this.beforeChoice.set(String(spanOf(token)), token.cloneNode(true));
      this.paint(token, "gold", saved, pieces);
    }
  }

  paint(token, state, saved, pieces = piecesOf(token)) {
    const draw = (element) => {
      element.replaceChildren(...pieceSpans(pieces));
      element.dataset.state = state;
      element.classList.add("unsaved");
      saved.then((answer) => answer && element.classList.remove("unsaved"));
    };
    this.painted.set(String(spanOf(token)), draw);
    draw(token);
  }

  refreshWhenQuiet() {
    clearTimeout(this.refreshTimer);
    this.refreshTimer = setTimeout(() => this.refresh().catch(() => {}), QUIET_BEFORE_REFRESH);
  }

  async refresh() {
    if (!outbox.isIdle()) return;
    const [before, sent] = [this.root, outbox.actionsSent()];
    const fresh = await this.fetchPart(startOf(this.focused));
    if (before !== this.root || sent !== outbox.actionsSent()) return;
    const busy = performance.now() - lastPress < QUIET_BEFORE_REFRESH || !getSelection().isCollapsed;
    if (busy || find("dialog[open]")) return this.refreshWhenQuiet();
    const old = new Map(this.tokens.map((token) => [String(spanOf(token)), token]));
    const steady = new Set(this.screen.steady());
    this.painted.clear();
    this.adopt(fresh);
    for (const token of this.tokens) {
      const span = String(spanOf(token));
      const was = old.get(span);
      if (!was || !needsChoice(was) || !needsChoice(token)) continue;
      const machine = isOpen(was) && isOpen(token);
      if (steady.has(was)) keepOrder(was, token, machine);
      else if (machine && !samePieces(piecesOf(was), piecesOf(token))) {
        token.classList.add("changed");
        if (!this.changed.has(span)) this.changed.set(span, piecesOf(was));
      }
    }
    this.showChanges();
    this.focus(this.tokenAt(startOf(this.focused)), false);
  }

  showChanges() {
    const changed = this.tokens
      .map((token) => [this.changed.get(String(spanOf(token))), token])
      .filter(([was, now]) => was && isOpen(now) && !samePieces(was, piecesOf(now)));
    const rows = changed.slice(0, MOST_CHANGES_LISTED).map(([was, now]) => {
      const link = make("button", "link", cutWord(was), ` ${_("is now")} `, cutWord(piecesOf(now)));
      link.addEventListener("click", () => this.focus(this.tokenAt(startOf(now))));
      return make("li", "", link);
    });
    if (changed.length > rows.length) rows.push(make("li", "", ngettext("and {n} other", "and {n} others", changed.length - rows.length)));
    find("#changes").replaceChildren(...rows);
  }
}

// New probabilities, but each digit still picks what it did.
function keepOrder(was, token, keepCuts) {
  const ordered = inOrderOf(candidatesOf(was), candidatesOf(token));
  token.dataset.candidates = JSON.stringify(ordered.map(({ pieces, p }) => [pieces, p]));
  if (keepCuts) token.replaceChildren(...pieceSpans(piecesOf(was)));
}
