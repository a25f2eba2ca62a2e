// The review list: filters, the current row, keys and buttons.

const report = JSON.parse(byId("data").textContent);
const marks = new Marks(report);
const items = new Map(report.items.map((item) => [item.row, item]));
const nodes = new Map();
const labels = [...new Set(report.items.flatMap((item) => [item.label, suggestion(item)]))];
const MARK_KEYS = new Map([
  ["k", "keep"],
  ["r", "relabel"],
  ["o", "other"],
  ["d", "drop"],
  ["x", "unmark"],
]);
let visible = [];
let current;

function nodeOf(item) {
  if (!nodes.has(item)) nodes.set(item, itemNode(item));
  return nodes.get(item);
}

function chosenList() {
  return document.querySelector("[name=list]:checked");
}

function passing() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const has = (id, label) => byId(id).value === "" || labels[Number(byId(id).value)] === label;
  const wanted = byId("marked").value;
  return report.lists[chosenList().value]
    .map((row) => items.get(row))
    .filter((item) => {
      const mark = marks.get(item.row);
      item.searchText ??= searchText(item);
      return (
        ["", ...(mark ? ["marked", mark.decision] : ["unmarked"])].includes(wanted) &&
        has("given", item.label) &&
        has("suggested", suggestion(item)) &&
        words.every((word) => item.searchText.includes(word))
      );
    });
}

function showList() {
  const before = visible;
  visible = passing();
  const kept = new Set(visible);
  const remaining = before.filter((item) => kept.has(item));
  if (remaining.length === visible.length && remaining.every((item, at) => item === visible[at])) {
    // The rows that stay are left in place, so that the focus and the scroll position are kept.
    for (const item of before) if (!kept.has(item)) nodeOf(item).remove();
  } else {
    byId("items").replaceChildren(...visible.map(nodeOf));
  }
  for (const item of visible) showMark(nodeOf(item), item, marks.get(item.row));
  if (!kept.has(current)) select(visible[0]);
  const listed = report.lists[chosenList().value].length;
  byId("showing").value = `${thousands(visible.length)} of ${counted(listed, "row")}`;
  byId("about").textContent = chosenList().dataset.about;
  byId("nothing").hidden = visible.length > 0;
}

function show() {
  showList();
  const all = marks.all();
  byId("tally").textContent = tally(all);
  byId("holds").textContent = exportContents(marks, report);
  byId("export").disabled = byId("clear").hidden = all.length === 0;
  byId("undo").disabled = !marks.canUndo;
  byId("storage-warning").hidden = !marks.failing;
}

function announce(text) {
  byId("announcement").replaceChildren(element("span", text));
}

/** Only the current row is in the tab order, or Tab would take thousands of presses to get past. */
function select(item) {
  for (const [each, tabIndex] of [[current, -1], [item, 0]]) {
    if (!each) continue;
    const node = nodeOf(each);
    for (const stop of [node, ...node.querySelectorAll("button")]) stop.tabIndex = tabIndex;
  }
  current = item;
}

function focusOn(item) {
  if (!item) return;
  select(item);
  nodeOf(item).focus({ preventScroll: true });
  nodeOf(item).scrollIntoView({ block: "nearest" });
}

function decide(item, decision, label, advance) {
  const place = visible.indexOf(item);
  marks.set([{ row: item.row, id: item.id, decision, label }]);
  show();
  announce(`${item.id}: ${markText(marks.get(item.row))}`);
  const stays = visible[place] === item;
  if (advance || !stays) focusOn(visible[clamped(stays ? place + 1 : place, visible.length)]);
}

function act(item, action, advance) {
  const relabel = (label) => decide(item, "relabel", label, advance);
  if (action === "unmark") {
    if (marks.get(item.row)) decide(item, null, "", false);
  } else if (action === "keep" || action === "drop") {
    decide(item, action, "", advance);
  } else if (action === "relabel" && suggestion(item) !== null) {
    relabel(suggestion(item));
  } else {
    chooseClass(report.classes, item, relabel);
  }
}

function undo() {
  const rows = marks.undo();
  if (!rows.length) return;
  show();
  announce(`Undone: ${counted(rows.length, "mark")}`);
  focusOn(visible.find((item) => item.row === rows[0]));
}

function move(key) {
  const columns = getComputedStyle(byId("items")).gridTemplateColumns.split(" ").length;
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  const step = { ...steps, Home: -Infinity, End: Infinity }[key];
  if (step) focusOn(visible[clamped(visible.indexOf(current) + step, visible.length)]);
  return Boolean(step);
}

/** Returns whether the key was used. */
function handleKey(event) {
  const { target } = event;
  if (event.altKey || target.closest("dialog, select, input:not([type=radio])")) return false;
  // On a keyboard without Latin letters, the key's place stands in for its letter.
  const foreign = /^[^\x00-\x7f]$/.test(event.key) && event.code.startsWith("Key");
  const key = (foreign ? event.code.slice(3) : event.key).toLowerCase();
  const chord = event.ctrlKey || event.metaKey;
  const inList = byId("items").contains(target);
  if (chord ? key === "z" && !event.shiftKey : key === "u") {
    undo();
  } else if (chord) {
    return false;
  } else if (key === "/") {
    byId("search").focus();
  } else if (MARK_KEYS.has(key)) {
    // Neither a stray key nor one that is held down should mark rows that nobody has looked at.
    if (!inList) focusOn(current);
    else if (!event.repeat) act(current, MARK_KEYS.get(key), true);
  } else if (inList && key === "enter" && target.matches(".item")) {
    enlarge(current);
  } else {
    return inList && move(event.key);
  }
  return true;
}

function itemAt(target) {
  return items.get(Number(target.closest(".item")?.dataset.row));
}

function handleClick({ target }) {
  const item = itemAt(target);
  const action = target.dataset.action;
  if (action) {
    focusOn(item);
    const again = action !== "other" && action === actionOf(item, marks.get(item.row));
    act(item, again ? "unmark" : action, false);
  } else if (target.matches("img")) {
    enlarge(item);
  }
}

function exportDecisions() {
  marks.read();
  show();
  downloadDecisions(marks.all(), report.run);
  marks.noteExport();
  announce(`Exported ${provenance(marks.all(), report)}.`);
}

function removeAll() {
  const all = marks.all();
  if (!confirm(`Remove ${provenance(all, report)}?`)) return;
  marks.set(all.map(({ row, id }) => ({ row, id, decision: null, label: "" })));
  show();
  announce(`Removed ${counted(all.length, "mark")}. Undo brings them back.`);
}

function offerLabels(id, labelOf) {
  const present = [...new Set(report.items.map(labelOf))].filter((label) => label !== null);
  present.sort(new Intl.Collator(undefined, { numeric: true }).compare);
  byId(id).append(options(present, (label) => labels.indexOf(label)));
}

function catchUp(keys) {
  marks.read(keys);
  show();
}

offerLabels("given", (item) => item.label);
offerLabels("suggested", suggestion);
byId("review").addEventListener("input", ({ target }) => {
  if (!target.closest(".controls")) return;
  select(undefined);
  showList();
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) focusOn(current);
});
byId("items").addEventListener("focusin", ({ target }) => select(itemAt(target)));
byId("items").addEventListener("click", handleClick);
byId("undo").addEventListener("click", undo);
byId("export").addEventListener("click", exportDecisions);
byId("clear").addEventListener("click", removeAll);
addEventListener("keydown", (event) => {
  if (handleKey(event)) event.preventDefault();
});
addEventListener("storage", (event) => catchUp([event.key]));
// A page that the Back button restores has missed the storage events in between.
addEventListener("pageshow", (event) => event.persisted && catchUp());
addEventListener("beforeunload", (event) => {
  if (marks.atRisk) event.preventDefault();
});
show();
receiveMarks(report, marks);
linkPages(report, marks);
show();
