// A row with its labels, the reason for its flag, its decision and the buttons that make one.

const MOST_CLASS_BUTTONS = 5;

/** Such as "5 of its 6 nearest rows are “dog”". */
function reasonOf({ near, label, suggested }) {
  if (!near?.length) return "";
  const name = suggested || label;
  const count = near.filter((other) => other.label === name).length;
  return `${count} of its ${near.length} nearest rows ${count === 1 ? "is" : "are"} “${name}”`;
}

function suggestionOf(item) {
  return item.suggested !== item.label && item.suggested;
}

function labelsOf(item) {
  const pair = (term, name) => make("div", {}, make("dt", {}, term), make("dd", {}, named(name)));
  const suggested = suggestionOf(item);
  return make(
    "dl.labels",
    {},
    pair("Given", item.label),
    suggested && pair("Suggested", suggested),
  );
}

function remarksOf(item) {
  const settled = lookedAt(item.history) && item.chance % 1 === 0;
  const set = browseAddress({ view: "copies", copies: item.copies });
  return [
    item.note && make("p.caption", {}, `Not scored: ${item.note}`),
    "chance" in item &&
      !settled &&
      make("p.caption", {}, `Chance that it is wrong: ${chanceInWords(item.chance)}`),
    "chance" in item && make("p.caption.reason", {}, reasonOf(item)),
    "copies" in item && make("p.caption", {}, make("a", { href: set }, item.remark || "copy")),
  ];
}

function markOf(item) {
  const answers = standing(item.history);
  const words = (entry) => {
    const own = entry.reviewer === review.reviewer && answers.length === 1;
    const by = own ? "" : ` by ${entry.reviewer}`;
    return decisionInWords(entry) + by + (entry.inGroup ? ", with its group" : "");
  };
  if (item.saving) return "Saving…";
  return (answers.length > 1 ? "Conflict: " : "") + answers.map(words).join("; ");
}

/** `act` takes an action's name, and for "relabel" perhaps a class. */
function buttonsOf(item, act) {
  const button = (action, text, label) => {
    const element = make("button", { type: "button", tabIndex: -1, title: text }, text);
    Object.assign(element.dataset, { action }, label === undefined ? {} : { label });
    return onPress(element, () => act(action, label));
  };
  const few = !suggestionOf(item) && review.classes.length <= MOST_CLASS_BUTTONS;
  const offered = few ? review.classes.filter((name) => name !== item.label) : [suggestionOf(item)];
  return make(
    "div.actions",
    {},
    make(
      "div",
      {},
      button("keep", "Keep"),
      offered.filter(Boolean).map((name) => button("relabel", `→ ${name}`, name)),
    ),
    make("div", {}, button("other", "Other…"), button("unsure", "Unsure"), button("drop", "Drop")),
  );
}

/** Shows an item's decision on a card of it. A group's decision does not answer the audit. */
function showDecision(card, item) {
  const hidden = item.blind && !lookedAt(item.history);
  const shown = hidden ? { ...item, history: [] } : item;
  const [state, [answer]] = [stateOf(shown.history), standing(shown.history)];
  card.dataset.state = item.saving ? "saving" : state;
  $(".mark", card).textContent = markOf(shown);
  for (const button of card.querySelectorAll("[data-action]")) {
    const { action, label = "" } = button.dataset;
    button.ariaPressed = String(!item.saving && state === action && answer.label === label);
  }
  const reason = $(".reason", card);
  if (reason) reason.textContent = reasonOf(item);
}

function cardOf(tag, item, size, act) {
  const id = make("p.caption.id", {}, "Id ", named(item.id));
  const card = make(
    `${tag}.card`,
    { tabIndex: -1 },
    contentOf(item, size),
    make("div.about", {}, labelsOf(item), remarksOf(item), id),
    make("div.decide", {}, buttonsOf(item, act), make("p.mark")),
  );
  card.dataset.row = item.row;
  showDecision(card, item);
  return card;
}
