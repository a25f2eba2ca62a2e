// The keyboard.

const ACTION_KEYS = { k: "keep", r: "relabel", o: "other", s: "unsure", d: "drop", x: "clear" };

function moveByKey(deck, key) {
  const moves = {
    arrowleft: () => deck.moveTo(deck.finished ? deck.at : deck.at - 1),
    arrowright: () => deck.moveTo(deck.at + 1),
    arrowup: () => deck.moveRows(-1),
    arrowdown: () => deck.moveRows(1),
    home: () => deck.moveTo(0),
    end: () => deck.moveTo(deck.items.length - 1),
  };
  const scrolls = $("#enlarged").open && ["arrowup", "arrowdown"].includes(key);
  if (!Object.hasOwn(moves, key) || scrolls || !deck.followView()) return false;
  moves[key]();
  return true;
}

function actByKey(deck, key, target) {
  const digit = /^\d$/.test(key);
  const opens = key === "enter" && !target.closest("a, button, summary, dialog");
  if (!(opens || digit || Object.hasOwn(ACTION_KEYS, key)) || deck.finished) return false;
  if (!deck.followView()) announce("No row is in view.");
  else if (opens) enlarge(deck);
  else if (digit) editor.onDigit(deck, Number(key));
  else deck.act(ACTION_KEYS[key], "", { advance: true });
  return true;
}

function handleKey({ key: pressed, target, ctrlKey, metaKey, altKey, repeat }) {
  const [key, deck] = [pressed.toLowerCase(), Deck.active];
  if (target.closest("input, select") || $("dialog[open]:not(#enlarged)") || altKey) return false;
  if (ctrlKey || metaKey ? key === "z" : key === "u") {
    if (!repeat) review.undo();
    return true;
  }
  if (ctrlKey || metaKey) return false;
  if (key === "/") {
    openSearch();
    return true;
  }
  // A held key would decide rows faster than anyone can see them.
  return deck?.item && (moveByKey(deck, key) || (!repeat && actByKey(deck, key, target)));
}

addEventListener("keydown", (event) => handleKey(event) && event.preventDefault());
