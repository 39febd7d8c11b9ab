// Sets the server's pieces as a document. Every tag is chosen here, and a document's words are only ever text.

import { element } from "./dom.js";

const STYLES = { strong: "strong", em: "em", code: "code" };
const TAGS = { code: "pre", quote: "blockquote", label: "p.label", footnote: "p.footnote" };

// Returns the document, and the elements of each block by its reference.
export function typeset(pieces) {
  const [article, nodes] = [element("article"), new Map()];
  // The list items that are open, outermost first.
  let items = [];
  let sheet = null;
  for (const piece of pieces) {
    items = items.slice(0, piece.depth ?? 0);
    const parent = items.at(-1) ?? article;
    if (piece.sheet && piece.sheet !== sheet && parent === article) {
      sheet = piece.sheet;
      article.append(element("p.sheet", {}, sheet));
    }
    const node = piece.cells
      ? row(piece, parent)
      : piece.kind === "item"
        ? item(piece, parent, items)
        : prose(piece, parent);
    node.dataset.ref = piece.ref;
    if (!nodes.has(piece.ref)) nodes.set(piece.ref, []);
    nodes.get(piece.ref).push(node);
  }
  return { article, nodes };
}

function words({ runs = [] }) {
  const styled = ([text, ...styles]) => styles.reduceRight((inner, style) => element(STYLES[style], {}, inner), text);
  return runs.map((run) => (typeof run === "string" ? run : styled(run)));
}

function prose(piece, parent) {
  // The page's own name and the file's take the first two levels.
  const heading = piece.level && `h${Math.min(piece.level + 2, 6)}`;
  const tag = heading || (Object.hasOwn(TAGS, piece.kind) ? TAGS[piece.kind] : "p");
  return parent.appendChild(element(tag, { dir: "auto" }, words(piece)));
}

function item(piece, parent, items) {
  const tag = piece.number ? "ol" : "ul";
  const list =
    parent.lastElementChild?.localName === tag
      ? parent.lastElementChild
      : parent.appendChild(element(tag, { dir: "auto" }));
  const text = element("p", {}, words(piece));
  items.push(list.appendChild(element(piece.labelled ? "li.labelled" : "li", { value: piece.number }, text)));
  return text;
}

function row(piece, parent) {
  let table = parent.lastElementChild?.matches(".rows") && parent.lastElementChild.firstChild;
  if (!table || (piece.header && table.tBodies[0].rows.length)) {
    table = element("table", {}, element("thead"), element("tbody"));
    parent.append(element("div.rows", {}, table));
    // A table that goes on from another page or part has its columns' names in every row.
    if (!piece.header && piece.cells.some(([, column]) => column)) {
      table.tHead.append(
        cells(
          "th",
          piece.cells.map(([, column, width]) => [column, "", width, 1]),
        ),
      );
    }
  }
  return (piece.header ? table.tHead : table.tBodies[0]).appendChild(cells(piece.header ? "th" : "td", piece.cells));
}

function cells(tag, given) {
  const cell = ([text, , width, height]) =>
    element(text ? tag : "td", { dir: "auto", colspan: width > 1 && width, rowspan: height > 1 && height }, text);
  return element("tr", {}, given.map(cell));
}
