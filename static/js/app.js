// What every page does.

import "./downloads.js";
import { bind } from "./keys.js";
import { acknowledge } from "./outbox.js";
import { UNREACHABLE, alertUser, find, findAll, reasonFor } from "./page.js";

const YEAR = 365 * 24 * 3600;

bind("Escape", () => {
  find("#alerts").replaceChildren();
  acknowledge();
  findAll("details.menu[open]").forEach((menu) => (menu.open = false));
});

document.addEventListener("click", (event) => {
  const target = event.target;
  target.closest("[data-dismiss]")?.closest(".alert, .job").remove();
  if (target.closest("[data-dismiss]") && !find("#alerts .alert")) acknowledge();
  target.closest("[data-close]")?.closest("dialog").close();
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  for (const menu of findAll("details.menu[open]")) if (!menu.contains(target)) menu.open = false;
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submits]")) event.target.form.requestSubmit();
});

find("#theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
});

find("#language").addEventListener("click", ({ target }) => {
  document.cookie = `language=${target.lang}; path=/; max-age=${YEAR}; samesite=lax`;
  // A reload would send a form again.
  location.replace(location.pathname + location.search);
});

document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => alertUser(reasonFor(ctx.response, ctx.text)));

// htmx shows nothing when the network fails. What polls or only informs may fail quietly.
document.addEventListener("htmx:error", ({ detail: { ctx, error } }) => {
  if (error?.name === "TypeError" && !ctx?.sourceElement.matches("[data-quiet]")) alertUser(UNREACHABLE);
});

document.addEventListener("htmx:after:swap", () => find("dialog[data-shows-itself]:not([open])")?.showModal());
document.addEventListener("close", (event) => event.target.matches("[data-shows-itself]") && event.target.remove(), true);

// On a narrow screen the menu scrolls, and must start at the screen that is open.
const currentScreen = find(".top nav [aria-current]");
currentScreen?.parentElement.scrollBy(currentScreen.getBoundingClientRect().left - (innerWidth - currentScreen.offsetWidth) / 2, 0);

// Loaded with `defer`, htmx starts on a timer, and a quick key or click would get in before it.
htmx.process(document.body);
