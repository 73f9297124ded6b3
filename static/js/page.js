// Small helpers for every script.

import { LANGUAGE_HEADER, _ } from "./language.js";


export const { api, pages, person, store } = document.body.dataset;

export const find = (selector, root = document) => root.querySelector(selector);
export const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];

export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export const urlOfToken = (document, offset, view = "") => `${pages}documents/${document}${view}?at=${offset}`;

// An alert stays until it is dismissed: it reports something that was not done.
export function alertUser(message) {
  // Whatever lies under an open dialog is dimmed and out of reach.
  const alerts = find("dialog[open] .alerts") ?? find("#alerts");
  if (findAll("p", alerts).some((shown) => shown.textContent === message)) return;
  const alert = fromTemplate("alert-template");
  find("p", alert).textContent = message;
  alerts.replaceChildren(...[...alerts.children].slice(-1), alert);
}

let toastTimer;
export function toast(message) {
  find("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (find("#toast").textContent = ""), 5000);
}

export const UNREACHABLE = _("The server cannot be reached. Is DUCK still running?");

// DUCK gives its reason as plain text, or from the API as JSON. A proxy's error page is not worth showing.
export function reasonFor({ status, headers }, body) {
  const type = headers.get("Content-Type");
  if (type === "application/json") return JSON.parse(body).error;
  return type?.startsWith("text/plain") ? body : _("The server answered {status}.", { status });
}

// Fails with a message that is fit for an alert.
export async function request(url) {
  const response = await fetch(url, { headers: { "HX-Request": "true", ...LANGUAGE_HEADER } }).catch(() => null);
  if (!response?.ok) throw new Error(response ? reasonFor(response, await response.text()) : UNREACHABLE);
  return response;
}

export async function fetchFragment(url) {
  const template = document.createElement("template");
  template.innerHTML = await (await request(url)).text();
  return template.content;
}
