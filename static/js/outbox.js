// Sends actions in order. Each waits in localStorage until the server has it, so none is lost to a reload.

import { LANGUAGE_HEADER, _, ngettext } from "./language.js";
import { alertUser, api, find, person, store } from "./page.js";

const PREFIX = `outbox ${store} ${api} ${person} `;
const TRIES_AFTER_A_CRASH = 4;
const RETRY_AFTER = 700;
const tab = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const waiting = [];
let sent = 0;
let sending = false;
let refused = 0;
let undoable = [];

export const events = new EventTarget();
export const isIdle = () => waiting.length === 0;
export const whenSaved = () => new Promise((resolve) => (isIdle() ? resolve() : events.addEventListener("idle", resolve, { once: true })));
export const actionsSent = () => sent;

// Makes an action that did not go through here the next one to be undone.
export function adopt(key) {
  if (!undoable.includes(key)) undoable.push(key);
}

// Resolves with the server's answer, or with null if it refused, which the user is told.
export function send(path, body) {
  const key = `${Date.now()}-${String(++sent).padStart(6, "0")}-${tab}`;
  const action = { path, body: { ...body, key, tab } };
  // An undo names this page's last action. After a reload, the server takes the person's latest.
  if (path === "undo") action.body.of = undoable.pop();
  else undoable.push(key);
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(action));
  } catch {
    alertUser(_("This browser cannot keep unsaved choices. Do not close the page until it says Saved."));
  }
  return new Promise((resolve) => {
    waiting.push({ ...action, resolve });
    flush();
  });
}

function show(state, text) {
  const status = find("#save-status");
  status.dataset.state = state;
  status.textContent = text;
}

async function attempt({ path, body }) {
  try {
    const response = await fetch(`${api}/${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Person": person, ...LANGUAGE_HEADER },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30000),
    });
    const isJson = response.headers.get("Content-Type") === "application/json";
    if (response.ok && !isJson) throw new Error("Something other than DUCK answered.");
    return { status: response.status, answer: isJson ? await response.json() : { error: _("The server answered {status}.", { status: response.status }) } };
  } catch {
    return { status: 503, answer: {} };
  }
}

async function flush() {
  if (sending) return;
  sending = true;
  show("saving", _("Saving…"));
  while (waiting.length) {
    const { status, answer } = await attempt(waiting[0]);
    const crashed = status === 500 && (waiting[0].tries = (waiting[0].tries ?? 0) + 1) < TRIES_AFTER_A_CRASH;
    if (crashed || status > 500 || status === 401) {
      show("unsaved", ngettext("Not saved: {n} action. Retrying…", "Not saved: {n} actions. Retrying…", waiting.length));
      if (status === 401 || status === 507) alertUser(answer.error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
      continue;
    }
    const action = waiting.shift();
    localStorage.removeItem(PREFIX + action.body.key);
    if (status >= 400) alertUser(answer.error);
    // An edit that makes no sense loses no work and never showed, so there is nothing to count or undo.
    // A refused choice did show: Z must answer for it, and not reach for the one before.
    if (action.path === "edits" && status === 400) undoable = undoable.filter((key) => key !== action.body.key);
    else refused += status >= 400 && action.path !== "undo";
    action.resolve?.(status < 400 ? answer : null);
  }
  sending = false;
  showIdle();
  events.dispatchEvent(new Event("idle"));
}

function showIdle() {
  if (refused) show("unsaved", ngettext("Refused, and not saved: {n} action", "Refused, and not saved: {n} actions", refused));
  else show("saved", _("Saved"));
}

// A refusal stays in the status until the user has dismissed its alert.
export function acknowledge() {
  if (!refused) return;
  refused = 0;
  if (!sending) showIdle();
}

const left = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
waiting.push(...left.sort().map((name) => JSON.parse(localStorage.getItem(name))));
if (waiting.length) flush();
