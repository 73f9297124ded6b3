// The project learns, and unlearns, some seconds after an action. Odds that were fetched meanwhile are stale.

import { actionsSent, whenSaved } from "./outbox.js";
import { api, request } from "./page.js";

const PAUSE = 1000;
const waiting = new Set();

// Calls back once the project has learnt from all that this page has sent, however often it was asked to.
export function afterLearning(callback) {
  if (!waiting.size) watch();
  waiting.add(callback);
}

async function watch() {
  let isBehind = true;
  while (isBehind) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    await whenSaved();
    const sent = actionsSent();
    const report = await request(`${api}/learning`).then((answer) => answer.json(), () => null);
    if (!report) return waiting.clear();
    isBehind = report.behind || sent !== actionsSent();
  }
  const callbacks = [...waiting];
  waiting.clear();
  callbacks.forEach((callback) => callback());
}
