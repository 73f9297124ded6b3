// Mending the text in Read or Sweep. The worker makes a new version, and the page then opens that.

import { ask } from "./dialogs.js";
import { _, LANGUAGE_HEADER } from "./language.js";
import { send } from "./outbox.js";
import { UNREACHABLE, alertUser, toast, urlOfToken } from "./page.js";

const POLL_EVERY = 200;

export function mendText(document, span, text) {
  const label = _("The correct text (empty deletes it). This makes a new version, which keeps the work on all other tokens.");
  ask({ title: _("Mend the text:"), word: text, label, value: text, hebrew: true }, async (correction) => {
    if (correction === text) return;
    // Through the outbox, so that the choices made before it are saved first.
    const queued = await send(`documents/${document}/corrections`, { span, text: correction });
    const job = queued && (await finished(queued.job).catch(() => ({ errors: [UNREACHABLE] })));
    if (!job) return;
    toast("");
    if (job.errors.length) alertUser(job.errors[0]);
    else location.replace(urlOfToken(job.replaced[0], span[0], location.pathname.endsWith("/sweep") ? "/sweep" : ""));
  });
}

async function finished(url) {
  for (;;) {
    toast(_("Changing the text…"));
    const job = await (await fetch(url, { headers: LANGUAGE_HEADER })).json();
    if (job.error) return { errors: [job.error] };
    if (job.state === "done" || job.state === "failed") return job;
    await new Promise((resolve) => setTimeout(resolve, POLL_EVERY));
  }
}
