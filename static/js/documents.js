// Documents: files that are dropped or chosen go up at once.

import { _ } from "./language.js";
import { alertUser, find } from "./page.js";

const form = find("#upload");
const zone = find("#drop-zone");
const input = find("#files");
let lastFiles = [];

async function filesUnder(entry, folder = "") {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], folder + file.name)];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives a folder's entries a hundred at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of batch) found.push(...(await filesUnder(child, `${folder}${entry.name}/`)));
  }
  return found;
}

function upload() {
  const size = [...input.files].reduce((total, file) => total + file.size, 0);
  if (size > Number(form.dataset.mostBytes)) {
    const largest = [...input.files].sort((a, b) => b.size - a.size)[0];
    alertUser(_("Too large: an upload is limited to {limit}, and the largest file here is {name}. Send it in parts, or use duck import.", { limit: form.dataset.limit, name: largest.name }));
    input.value = "";
  } else if (input.files.length) {
    lastFiles = [...input.files];
    form.requestSubmit();
  }
}

function uploadAll(files) {
  const transfer = new DataTransfer();
  files.forEach((file) => transfer.items.add(file));
  input.files = transfer.files;
  upload();
}

input.addEventListener("change", upload);
form.addEventListener("htmx:finally:request", () => {
  input.value = "";
  form.elements.update.checked = false;
});

// Files that were held back go up again as updates. After a reload or another upload, they are chosen again.
document.addEventListener("click", ({ target }) => {
  const report = target.closest("[data-as-update]")?.closest(".job");
  if (!report) return;
  form.elements.update.checked = true;
  if (lastFiles.length && report === find("#jobs .job")) uploadAll(lastFiles);
  else input.click();
  find("[hx-delete]", report).click();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
  });
}

document.addEventListener("drop", async (event) => {
  const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = dropped.map((item) => (item.webkitGetAsEntry() ? filesUnder(item.webkitGetAsEntry()) : [item.getAsFile()]));
  uploadAll((await Promise.all(found)).flat());
});

find("#folder").addEventListener("change", ({ target }) => {
  uploadAll([...target.files].map((file) => new File([file], file.webkitRelativePath)));
  target.value = "";
});

find("#paste").addEventListener("htmx:after:request", (event) => {
  if (event.detail.ctx.response.status < 400) event.currentTarget.reset();
});
