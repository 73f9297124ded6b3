// The groups of Review's queue as the server gives them. Each is an item, with a row for each occurrence.

import { LANGUAGE_HEADER } from "./language.js";
import { alertUser, api } from "./page.js";
import { inOrderOf, markBreaks } from "./panel.js";

const filter = Object.fromEntries(new URLSearchParams(location.search));

export const isOpen = (row) => row.open;
export const placeOf = (item) => `${item.document}:${item.rows[0].span[0]}`;
export const rowAt = (item, document, offset) =>
  item.document === document ? item.rows.findIndex(({ span }) => span[0] === offset) : -1;
export const overlap = (item, other) => other.rows.some(({ span }) => rowAt(item, other.document, span[0]) >= 0);

async function fetchQueue(parameters) {
  const response = await fetch(`${api}/queue?${new URLSearchParams({ ...filter, ...parameters })}`, { headers: LANGUAGE_HEADER });
  const answer = await response.json();
  if (response.ok) return answer.items;
  alertUser(answer.error);
  throw new Error(answer.error);
}

function rowsOf({ spans, contexts, tokens, candidates }) {
  return spans.map((span, index) => {
    const [before, after] = contexts[index].map(markBreaks);
    const { status, gold, remarks, reference } = tokens[index];
    const open = status === "machine" || status === filter.only;
    return { span, before, after, remarks, reference, open, pieces: gold ?? candidates[0].pieces, state: status, apart: false };
  });
}

export async function fetchItems(parameters) {
  return (await fetchQueue(parameters)).map((item) => ({ ...item, rows: rowsOf(item), cursor: 0, unsaved: 0, changes: 0 }));
}

// What changes in an item to make it as the server now has it, or null if its tokens are gone.
export async function fetchUpdate(item) {
  const [fresh] = await fetchQueue({ tokens: item.rows.map(({ span }) => `${item.document}:${span[0]}`) });
  if (!fresh) return null;
  if (item.wasShown) fresh.candidates = inOrderOf(item.candidates, fresh.candidates);
  return { ...fresh, spot_check: item.spot_check, rows: rowsOf(fresh) };
}
