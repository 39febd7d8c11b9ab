import { element, marked, quoted } from "./marking.js";

const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");

const SCALES = {
  estimate: "An estimate from 0 to 1 that the text answers. It has not been checked against documents like yours.",
  probability: "A calibrated probability: about this share of such questions turn out to be answered.",
  relative: "This provider only puts passages in order. It cannot tell whether any of them answers.",
};
// Between these, the page says that it is unsure.
const UNANSWERED = 0.35;
const ANSWERED = 0.65;
// Past the best passage, a score this low would only be noise.
const FAINTEST = 0.05;
// The page needs these, whatever the operator's defaults are.
const WHOLE_BLOCKS = { granularity: "block", by: "block", neighbours: 0 };
const EXAMPLE = `# Harbour House: notes for guests

## Arriving 🧳

Rooms are ready from 3 pm. If you come earlier, leave your bags at the desk. After 10 pm, ring the bell by the gate.

## Animals 🐾

The garden is open to everyone until dusk. You may bring a dog or a cat for a charge of £10 a night. Please keep it out of the dining room.

## Breakfast

- Served from 7 to 10, and until 11 on Sundays.
- Tell us about allergies the evening before.

<script id="__NEXT_DATA__" type="application/json">{"props":{"pageProps":{"hotel":"harbour-house","rooms":[101,102,103,201,202],"locale":"en-GB","flags":{"pets":true,"parking":false}}},"page":"/guests","buildId":"f3a91c"}</script>

## Leaving

Check out by 11 am. A late departure costs £20, and must be agreed the day before.
`;

let underWay = null;
let hasIndex = false;

function show(state, headline, detail, answered = null) {
  main.dataset.state = state;
  $("source").ariaBusy = state === "busy";
  $("headline").textContent = headline;
  $("detail").textContent = detail;
  $("figure").hidden = answered === null;
  $("meter").value = answered ?? 0;
  $("answered").textContent = answered === null ? "" : `answered ${answered.toFixed(2)}`;
}

// Drops the last result, and any that is on its way.
function clear() {
  underWay?.abort();
  main.classList.remove("searched-index");
  $("hits").replaceChildren();
  $("counts").textContent = "";
  setReading(null);
}

function setReading(nodes) {
  $("reading").replaceChildren(nodes ?? "");
  $("reading").hidden = $("edit").hidden = !nodes;
  $("text").hidden = Boolean(nodes);
  $("example").hidden = Boolean($("text").value);
}

function showEmpty() {
  clear();
  if ($("text").value.trim()) {
    show("empty", "Ask a question", "The passages that answer will light up where they stand.");
  } else if (hasIndex) {
    show("empty", "Ask a question", "The server's collection is searched, unless you add a document of your own.");
  } else {
    show("empty", "Add a document and ask", "The passages that answer will light up where they stand.");
  }
}

async function call(route, body, signal) {
  const key = $("key").value.trim();
  if (/[^!-~]/.test(key)) throw new Error("A key has only ASCII letters, digits and signs. Check what you entered.");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(route, { ...request, headers, signal }).catch(() => {
    throw new Error("The server could not be reached. Check that it is running, and ask again.");
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  if (response.status === 401) {
    $("key-row").hidden = false;
    if (signal) $("key").focus();
    throw new Error(key ? "The server refused that key. Correct it, and ask again." : "Enter the server's key.");
  }
  const message = reply?.message ?? `the server replied with status ${response.status}`;
  throw new Error(`${message[0].toUpperCase()}${message.slice(1)}.`);
}

async function ask() {
  const question = $("question").value.trim();
  const text = $("text").value.trim() ? $("text").value : null;
  clear();
  if (!question) {
    show("empty", "Type a question first", "Ask as you would ask a person, such as “Can I bring a dog?”");
    return $("question").focus();
  }
  const { signal } = (underWay = new AbortController());
  show("busy", "Reading…", "A long document takes a few seconds.");
  try {
    if (text === null && !(await call("v1/info", null, signal)).index) {
      show("empty", "Add a document first", "Paste its text, drop a file, or try the example.");
      return $("text").focus();
    }
    const ranking = await call("v1/rank", { question, text, top: 8, explain: text !== null, ...WHOLE_BLOCKS }, signal);
    const [best] = ranking.blocks;
    if (best && (ranking.answered ?? 1) >= UNANSWERED) best.best = await bestSentence(question, best, signal);
    if (!signal.aborted) showRanking(ranking, text);
  } catch (error) {
    if (!signal.aborted) show("error", "That did not work", error.message);
  }
}

// Only the best block is sent again, so the document is not judged twice.
async function bestSentence(question, hit, signal) {
  const blocks = [{ text: hit.text, heading: hit.heading }];
  const body = { question, blocks, top: 1, keepMachineData: true, ...WHOLE_BLOCKS };
  const [sentence] = (await call("v1/locate", body, signal)).blocks;
  const start = sentence?.sentenceOffset;
  return sentence && { start, end: start + Array.from(sentence.text).length };
}

function showRanking(ranking, text) {
  const { answered, scale, blocks } = ranking;
  const relative = scale === "relative";
  const nearest = !relative && answered < UNANSWERED ? blocks.slice(0, 3) : blocks;
  const hits = nearest.filter((hit, place) => relative || !place || hit.score >= FAINTEST);
  for (const [place, hit] of hits.entries()) {
    const share = !relative ? hit.score : hits.at(-1).score > 0 ? hit.score / hits[0].score : 1 / (place + 1);
    hit.strength = 0.15 + 0.85 * share;
  }
  const where = text === null ? "collection" : "document";
  if (!ranking.candidates) {
    show("unanswered", "Nothing to search", `The ${where} holds no readable text.`);
  } else if (relative && !hits.length) {
    show("unanswered", "No passage shares a word with the question", SCALES[scale]);
  } else if (relative) {
    show("ranked", "The closest passages", SCALES[scale]);
  } else if (answered < UNANSWERED) {
    const listed = hits.length ? " The nearest passages are listed below." : "";
    show("unanswered", `The ${where} does not seem to say`, SCALES[scale] + listed, answered);
  } else if (answered < ANSWERED) {
    show("unsure", "It may be answered here", SCALES[scale], answered);
  } else {
    show("answered", "Probably answered here", SCALES[scale], answered);
  }
  if (text === null) {
    main.classList.add("searched-index");
  } else {
    const editing = document.activeElement === $("text");
    setReading(marked(text, hits, ranking.skippedSpans ?? []));
    if (editing) $("reading").focus({ preventScroll: true });
    const first = hits[0]?.node;
    $("reading").scrollTop = first ? (first.querySelector("mark") ?? first).offsetTop - $("reading").clientHeight / 2 : 0;
  }
  $("hits").replaceChildren(...hits.map(card));
  const read = ranking.judged ? `, ${ranking.judged} read by the model` : "";
  const skipped = ranking.skipped ? `, ${ranking.skipped} skipped` : "";
  $("counts").textContent = `${ranking.candidates} passage${ranking.candidates === 1 ? "" : "s"}${read}${skipped}`;
}

function card(hit) {
  const place = [hit.source, hit.heading?.split(" > ").at(-1), hit.line && `line ${hit.line}`].filter(Boolean).join(" · ");
  const score = element("span", "score", hit.score.toFixed(2));
  score.style.setProperty("--strength", hit.strength);
  // Beside the document a card only needs to point; from an index it is all that there is.
  const quote = hit.node && hit.best ? [hit.node.querySelector("mark").textContent] : quoted(hit);
  const parts = [score, element("span", "place", place), element("span", "quote", ...quote)];
  const made = element(hit.node ? "button" : "div", "card", ...parts);
  made.addEventListener("click", () => {
    hit.node?.focus({ preventScroll: true });
    hit.node?.scrollIntoView({ block: "center" });
  });
  return element("li", "", made);
}

async function open(file) {
  if (!file) return;
  try {
    const limit = (await call("v1/info").catch(() => null))?.maxBodyBytes;
    if (file.size > limit) throw new Error(`${file.name} is larger than this server's limit of ${limit} bytes.`);
    $("text").value = decoded(new Uint8Array(await file.arrayBuffer()), file.name);
    showEmpty();
    $("question").focus();
  } catch (error) {
    clear();
    show("error", "That file cannot be used", error.message);
  }
}

function decoded(bytes, name) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes("\0") && !text.startsWith("%PDF-")) return text;
  } catch {
    // Falls through to the same advice.
  }
  throw new Error(`${name} is not Unicode text. For a PDF or an office file, paste what “ranker split --extractedText” prints.`);
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
$("text").addEventListener("input", showEmpty);
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) ask();
});
$("edit").addEventListener("click", () => {
  showEmpty();
  $("text").focus();
});
$("example").addEventListener("click", () => {
  $("text").value = EXAMPLE;
  $("question").value ||= "What does it cost to bring a dog?";
  $("question").focus();
  ask();
});
$("open").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", async () => {
  await open($("file").files[0]);
  $("file").value = "";
});
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    main.classList.toggle("dropping", name === "dragover");
    if (name === "drop") open(event.dataTransfer.files[0]);
  });
}

// A failure here is reported by the first question.
hasIndex = (await call("v1/info").catch(() => null))?.index ?? false;
if (!underWay && main.dataset.state === "empty") showEmpty();
