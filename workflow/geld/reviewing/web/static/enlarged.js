// One row in full, with its neighbours, typical rows and history. It is decided like its card.

function measuresOf(item) {
  if (!("rank" in item)) return "";
  const measure = (name) => name in item && `${name} ${significant(item[name], 3)}`;
  const parts = ["bias", "variance"].map(measure).filter(Boolean).join(" and ");
  const total = "variance" in item ? ` (GELD) ${significant(item.geld, 3)}, from` : ":";
  const words = `Difficulty${total} ${parts}`;
  const rank = ` · rank ${thousands(item.rank)}${item.hard ? ", hard" : ""}`;
  return make("p.caption", {}, words, rank);
}

function historyOf(item) {
  const line = (entry) => {
    const when = new Date(entry.time).toLocaleString();
    const others = [...new Set(entry.overrules.map(([name]) => name))].join(" and ");
    const by = others ? `${entry.reviewer}, overruling ${others}` : entry.reviewer;
    return make("li", {}, `${decisionInWords(entry)} by ${by}, ${when}`);
  };
  const shown = shownHistory(item).filter((entry) => !(item.blind && entry.inGroup));
  const entries = shown.sort(byKeys((entry) => [entry.time]));
  return (
    entries.length > 0 &&
    make("section", {}, make("h3", {}, "History"), make("ol.history", {}, entries.map(line)))
  );
}

/** The audit gets no neighbours, whose labels would be a suggestion too. */
async function comparisonsOf(item) {
  if (!item.blind) item.near ??= (await review.call("neighbours", { rows: [item.row] }))[item.row];
  const title = make("h3", {}, "Its nearest rows, and their labels");
  const near =
    item.near?.length > 0 &&
    make("section", { id: "near" }, title, examples(item.near, item.label));
  const most = facts.images ? 6 : 3;
  const typical = editor.compared(item).map((name) => typicalOf(name, most, item.blind));
  return [near, ...(await Promise.all(typical))];
}

function enlarge(deck) {
  const [dialog, item] = [$("#enlarged"), deck.item];
  const card = cardOf("div", item, "large", (...request) => deck.act(...request));
  const comparisons = make("div.comparisons");
  $(".about", card).append(measuresOf(item), historyOf(item) || "");
  for (const button of card.querySelectorAll("button")) button.tabIndex = 0;
  fill($("#whole"), card, comparisons);
  comparisonsOf(item).then(
    (parts) => fill(comparisons, parts),
    () => {},
  );
  $("#place").textContent = `${deck.at + 1} of ${deck.items.length}`;
  for (const button of dialog.querySelectorAll("[data-move]")) {
    button.disabled = !deck.items[deck.at + Number(button.dataset.move)];
    button.onclick = () => deck.moveTo(deck.at + Number(button.dataset.move));
  }
  dialog.onclose = () => dialog.open || deck.finished || deck.moveTo(deck.at);
  if (!dialog.open) dialog.showModal();
  $("#whole").focus();
  dialog.scrollTop = 0;
}
