// Where the reader is. It lives after the # of the address, which a browser never sends to a server.
//
//   view   "table", or nothing            q      the question
//   own    the user's own documents       only   the one document that is asked
//   doc    the document that is open      at     the block that is open in it, or else
//   part   its part, from 1               page   the page of a list, from 1
//   all    every passage that answers     old    the document that the open one is compared with
//   list   on a phone, the passages in place of the document

import { redraw } from "./dom.js";
import { offer } from "./server.js";

const FIELDS = ["view", "q", "all", "old", "own", "only", "doc", "at", "part", "page", "list"];

export function here() {
  const given = new URLSearchParams(location.hash.slice(1));
  const place = Object.fromEntries(FIELDS.map((name) => [name, given.get(name) || null]));
  const number = (text) => Math.min(1e6, Math.max(1, parseInt(text, 10) || 1));
  return {
    ...place,
    own: Boolean(place.own) || !offer().value?.collection,
    part: number(place.part),
    page: number(place.page),
  };
}

export function address(place) {
  const said = FIELDS.filter((name) => place[name] && place[name] !== 1);
  return `#${new URLSearchParams(said.map((name) => [name, place[name] === true ? "1" : place[name]]))}`;
}

// The same question, with another place in its documents.
export const within = (place, changes = {}) => ({ ...place, doc: null, at: null, part: 1, list: null, ...changes });

export function go(place, { replace = false } = {}) {
  history[replace || address(place) === address(here()) ? "replaceState" : "pushState"](null, "", address(place));
  moved();
}

function moved() {
  document.dispatchEvent(new Event("moved"));
  redraw();
}

addEventListener("popstate", moved);
