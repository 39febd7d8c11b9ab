// Numbers and names as the page says them.

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// No estimate is worth saying as certain.
export const percent = (chance) => `${Math.min(99, Math.max(1, Math.round(chance * 100)))}%`;

export const CHANCES = { estimate: "estimated chance", probability: "calibrated chance" };

export const CHECKED = {
  estimate: "It has not been checked against documents like yours.",
  probability: "About this share of such cases turn out so.",
};

// The server's messages start in lower case and have no full stop. One that starts with a file's name stays so.
export function sentence(message, name) {
  return `${name && message.startsWith(name) ? message[0] : message[0].toUpperCase()}${message.slice(1)}.`;
}
