// Numbers and names as the page says them.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// No estimate is worth saying as certain.
export const percent = (chance) => `${Math.min(99, Math.max(1, Math.round(chance * 100)))}%`;

export const CHANCES = { estimate: "estimated chance", probability: "calibrated chance" };

export const CHECKED = {
  estimate: "It has not been checked against documents like yours.",
  probability: "About this share of such cases turn out so.",
};

// What someone who has no command line can do in place of giving a flag.
const REMEDIES = [
  [/--ocr\b/, "save it with a layer of text, as a scanner's OCR makes"],
  [/--encoding\b/, "save it as UTF-8 text, PDF or Word"],
  [/\binputFormat\b/, "correct it, or save it as .txt"],
  [/--maxQuestionChars\b/, "shorten it"],
  [/--maxDocumentBytes\b/, "divide it"],
];

// The server's messages start in lower case and have no full stop. One that starts with a file's name stays so.
export function sentence(message, name) {
  const [, cause = message, advice = ""] = message.match(/^(.*)(?:; |, or give )(.*)$/s) ?? [];
  const remedy = REMEDIES.find(([flag]) => flag.test(advice))?.[1];
  const isOperators = / --\w/.test(advice) && !advice.includes("operator");
  const said = remedy ? `${cause}; ${remedy}` : isOperators ? `${cause}; ask whoever runs this server` : message;
  return `${name && said.startsWith(name) ? said[0] : said[0].toUpperCase()}${said.slice(1)}.`;
}
