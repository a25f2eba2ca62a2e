// A row with its labels, the reason for its flag, its decision and the buttons that make one.

/** What a card shows of a row's history. The audit hides a group's decision, and a second look
 * hides everything until it has been taken. */
function shownHistory({ history, blind, first }) {
  if (first) return ownLatest(history, first.reviewer)?.secondLook ? history : [];
  return blind && !lookedAt(history) ? [] : history;
}

/** The label as it stands, or as it is being saved. */
function labelNow(item) {
  if (item.saving) return item.draft || item.label;
  const answers = standing(shownHistory(item));
  const own = answers.length > 1 && ownLatest(item.history, review.reviewer);
  return (own || (answers.length === 1 && answers[0]))?.label || item.label;
}

function labelsOf(item) {
  const pair = (term, label) => make("div", {}, make("dt", {}, term), make("dd", {}, label));
  const suggested = suggestionOf(item);
  const digit = facts.exclusive && digitOf(item.label);
  const agreed = suggested === item.consensus;
  return make(
    "dl.labels",
    {},
    pair(item.votes ? "Majority" : "Given", [editor.shown(item.label), digit]),
    item.consensus && pair("Consensus", named(item.consensus)),
    suggested && !agreed && pair("Suggested", editor.shown(suggested, item.label || suggested)),
    "expected" in item && pair("Models expected", significant(item.expected, 4)),
  );
}

function remarksOf(item) {
  const settled = lookedAt(item.history) && item.chance % 1 === 0;
  const set = browseAddress({ view: "copies", copies: item.copies });
  return [
    item.first && make("p.caption", {}, "A row of the audit, asked again to measure consistency"),
    item.faults && make("p.fault", {}, item.faults.join(", ")),
    item.outlier && make("p.fault", {}, "Outlier: rather drop it"),
    item.note && make("p.caption", {}, `Not scored: ${item.note}`),
    "chance" in item &&
      !settled &&
      make("p.caption", {}, `Chance of error: ${chanceInWords(item.chance)}`),
    // A label can be surely wrong while the right one is in doubt.
    item.unchecked_changes &&
      item.bestChance < item.chance - 0.05 &&
      make("p.caption", {}, `Suggestion right: ${chanceInWords(item.bestChance)}`),
    "chance" in item && make("p.caption.reason"),
    "copies" in item && make("p.caption", {}, make("a", { href: set }, item.remark || "copy")),
    item.leaked && make("p.caption", {}, "A copy of a row of the reference"),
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
  const differs = item.first && answers.length === 1 && !sameAnswer(answers[0], item.first);
  const before = differs ? `. This replaces your first answer: ${decisionInWords(item.first)}` : "";
  return (answers.length > 1 ? "Conflict: " : "") + answers.map(words).join("; ") + before;
}

/** `act` takes an action's name, and for "relabel" perhaps a label. An outlier is offered none. */
function buttonsOf(item, act) {
  const button = (action, text, label) => {
    const digit = facts.exclusive && digitOf(label);
    const element = make("button", { type: "button", tabIndex: -1, title: text }, text, digit);
    Object.assign(element.dataset, { action }, label === undefined ? {} : { label });
    return onPress(element, () => act(action, label));
  };
  const drop = button("drop", item.outlier ? "→ Drop" : "Drop");
  const offered = editor.offered(item).map(([label, words]) => button("relabel", words, label));
  return make(
    "div.actions",
    {},
    make("div", {}, button("keep", "Keep"), item.outlier ? drop : offered),
    make("div", {}, button("other", "Other…"), button("unsure", "Unsure"), !item.outlier && drop),
    "copies" in item && make("div", {}, button("only", "Keep only this copy")),
    make("div.toggles"),
  );
}

function showToggles(card, item) {
  const [names, box] = [editor.toggles(item), $(".toggles", card)];
  const button = (name) => {
    const element = make(
      "button",
      { type: "button", tabIndex: -1, value: name },
      digitOf(name),
      named(name),
    );
    element.dataset.toggle = "";
    return onPress(element, () => card.act("toggle", name));
  };
  const present = new Set([...box.children].map((each) => each.value));
  box.append(...names.filter((name) => !present.has(name)).map(button));
  box.hidden = !box.children.length;
  const set = box.hidden ? [] : editor.namesIn(labelNow(item));
  for (const each of box.children) each.ariaPressed = String(set.includes(each.value));
}

/** A button for each side of a conflict, which settles it that way. */
function showSides(card, answers) {
  const side = ({ decision, label }) => {
    const words = decision === "relabel" ? editor.inWords(label) : decision;
    const button = make("button", { type: "button" }, `Settle: ${words}`);
    button.dataset.settle = decision;
    return onPress(button, () => card.act(decision, label, { settles: true, exactly: true }));
  };
  const [box, sides] = [$(".sides", card), answers.length > 1 ? answers.map(side) : []];
  const words = sides.map((each) => each.textContent).join("");
  if (box.textContent !== words) fill(box, sides);
}

/** Shows an item's decision on a card of it. */
function showDecision(card, item) {
  const shown = { ...item, history: shownHistory(item) };
  const [state, [answer]] = [stateOf(shown.history), standing(shown.history)];
  card.dataset.state = item.saving ? "saving" : state;
  $(".mark", card).textContent = markOf(shown);
  for (const button of card.querySelectorAll("[data-action]")) {
    const { action, label = "" } = button.dataset;
    button.ariaPressed = String(!item.saving && state === action && answer.label === label);
  }
  const reason = $(".reason", card);
  if (reason) reason.textContent = item.near?.length ? editor.reason(item) : "";
  showToggles(card, item);
  showSides(card, standing(shown.history));
}

function cardOf(tag, item, size, act) {
  const id = make("p.caption.id", {}, "Id ", named(item.id));
  const card = make(
    `${tag}.card`,
    { tabIndex: -1, act },
    contentOf(item, size),
    make("div.about", {}, labelsOf(item), item.votes && votesOf(item, size), remarksOf(item), id),
    make("div.decide", {}, buttonsOf(item, act), make("p.mark"), make("div.sides")),
  );
  card.dataset.row = item.row;
  showDecision(card, item);
  return card;
}
