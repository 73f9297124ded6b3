// Files that the server works out before it sends any: the page shows the wait, and stays if it is refused.

import { _, ngettext } from "./language.js";
import { alertUser, make, request, toast } from "./page.js";

// Resolves with the headers and whether there was anything to save, or with null on failure.
async function download(url, control) {
  if (control.ariaBusy) return null;
  control.ariaBusy = true;
  try {
    const response = await request(url);
    const file = await response.blob();
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    if (file.size) Object.assign(make("a"), { href: URL.createObjectURL(file), download: name }).click();
    return { headers: response.headers, isEmpty: !file.size };
  } catch (error) {
    alertUser(error.message);
    return null;
  } finally {
    control.ariaBusy = null;
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  download(link.href, link);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-export]")) return;
  const menu = form.closest("details");
  menu.open = false;
  // A whole export streams, so the browser shows its progress.
  if (!form.gold_only.checked && form.format.value !== "xlsx") return;
  event.preventDefault();
  toast(_("Preparing the export…"));
  const fields = new URLSearchParams(new FormData(form));
  const answer = await download(`${form.action}?${fields}`, menu.firstElementChild);
  toast("");
  if (!answer) return;
  const leftOut = Number(answer.headers.get("X-Sentences-Left-Out"));
  if (answer.isEmpty) alertUser(_("No sentence is all gold yet. Sweep completes them, and JSONL holds every gold token."));
  else if (leftOut) toast(ngettext("Left out: {n} incomplete sentence. JSONL holds every gold token.", "Left out: {n} incomplete sentences. JSONL holds every gold token.", leftOut));
});
