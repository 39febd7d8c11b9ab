// Makes and updates elements. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// `element("a.button", { href }, "Back")`. A false or missing attribute or child is left out.
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") made.onclick = value;
    else if (value || value === 0) made.setAttribute(name, value);
  }
  for (const child of present(children)) made.append(child);
  return made;
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", onclick, ...attributes }, label);
}

// For a button that gives way to another, which the second click of a double click would then press.
export const once = (handle) => (event) => event.detail > 1 || handle();

// Gives `parent` these children by changing only what differs, so that focus and a click under way survive.
export function patch(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const held = [...parent.childNodes];
  for (const extra of held.slice(wanted.length)) extra.remove();
  for (const [place, node] of wanted.entries()) {
    const old = held[place];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element) update(old, node);
    else if (old.data !== node.data) old.data = node.data;
  }
}

function update(old, node) {
  // Whether <details> are open is the reader's choice.
  if (old.open) node.open = true;
  for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  old.onclick = node.onclick;
  patch(old, [...node.childNodes]);
}

export function onSubmit(id, handle) {
  $(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
  $(id).addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    $(id).requestSubmit();
  });
}

let drawing = false;

// Says that the state has changed. The page is drawn once, after the changes that are under way.
export function redraw() {
  if (drawing) return;
  drawing = true;
  queueMicrotask(() => {
    drawing = false;
    document.dispatchEvent(new Event("draw"));
  });
}
