// Translates the scripts' texts, from the catalogue that the page carries.

export const language = document.documentElement.lang;
const catalogue = JSON.parse(document.getElementById("messages").textContent);

// Makes the API give its messages in the page's language.
export const LANGUAGE_HEADER = { "X-Language": language };

// Keeps Hebrew, a number or a Latin name from reordering the text around it.
export const isolated = (text) => `\u2068${text}\u2069`;

const fill = (text, values) => text.replace(/\{(\w+)\}/g, (field, name) => (language === "en" ? values[name] : isolated(values[name])));

export const _ = (text, values = {}) => fill(catalogue[text] || text, values);

// For a text that depends on a number, which `{n}` shows.
export function ngettext(one, many, n, values = {}) {
  const form = n === 1 ? 0 : 1;
  return fill(catalogue[one]?.[form] || [one, many][form], { n: n.toLocaleString("en"), ...values });
}

// Names that the API gives in English.
const TERMS = {
  sentence: _("sentence"),
  paragraph: _("paragraph"),
  document: _("document"),
  category: _("category"),
  period: _("period"),
  corpus: _("corpus"),
  language: _("language"),
  bias: _("bias"),
  machine: _("machine"),
  gold: _("gold"),
  settled: _("settled"),
  unsure: _("unsure"),
  disputed: _("disputed"),
  excluded: _("excluded"),
};
export const term = (name) => TERMS[name] ?? name;
