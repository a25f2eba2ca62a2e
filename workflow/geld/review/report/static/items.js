// A row as a gallery card or a table line. Users' text only ever goes into `textContent`.

const LONG_CELL = 40;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** The label that the relabel key gives, if there is one other than the given label. */
function suggestion(item) {
  return item.suggested_label === item.label ? null : item.suggested_label;
}

function searchText(item) {
  const cells = (item.fields ?? []).map(([, cell]) => cell);
  const texts = [item.id, item.label, suggestion(item), item.note, item.copies, ...cells];
  return texts.join("\n").toLowerCase();
}

function probabilityText(probability) {
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : `${Math.round(100 * probability)}%`;
}

function tags(item) {
  const group = item.duplicate_group === null ? "" : `group ${item.duplicate_group}`;
  const copies = group && item.copies ? `${item.copies}, ${group}` : item.copies;
  return [
    [item.flagged && "flagged", "flag"],
    [item.band, ""],
    [copies || (group && `copy, ${group}`), ""],
    [item.note, "note"],
  ]
    .filter(([text]) => text)
    .map(([text, className]) => element("span", text, className));
}

function fieldNodes(item) {
  const fields = [...(item.fields ?? [])];
  if (item.omitted) fields.push(["not shown", counted(item.omitted, "more column")]);
  return fields.map(([name, cell]) => {
    const node = element("div", "", cell.length > LONG_CELL ? "long" : "");
    node.append(element("dt", name), element("dd", cell || "–"));
    node.title = `${name}: ${cell}`;
    return node;
  });
}

function itemNode(item) {
  const node = byId("item").content.firstElementChild.cloneNode(true);
  const part = (selector) => node.querySelector(selector);
  const fill = (selector, text) => Object.assign(part(selector), { textContent: text, title: text });
  node.dataset.row = item.row;
  fill(".id bdi", item.id);
  fill(".given", item.label ?? "–");
  fill(".suggested", suggestion(item) ?? "–");
  if (suggestion(item) === null && item.suggested_label !== null) {
    part(".suggested").replaceChildren(element("i", "no change"));
  }
  if (item.rank === null) {
    part(".measures dl").remove();
  } else {
    const fixed = (value) => value?.toFixed(2) ?? "–";
    fill(".probability", probabilityText(item.error_probability));
    fill(".geld", fixed(item.geld));
    fill(".parts", `${fixed(item.bias)}, ${fixed(item.variance)}`);
    fill(".rank", thousands(item.rank));
  }
  if (item.image) {
    Object.assign(part("img"), { src: item.image, alt: `Image ${item.id}` });
    part("img").classList.toggle("crisp", item.crisp);
  } else {
    part(".picture").replaceChildren();
  }
  part(".tags").append(...tags(item));
  part(".fields").append(...fieldNodes(item));
  part("[data-action=relabel]").disabled = suggestion(item) === null;
  return node;
}

function markText(mark) {
  if (!mark) return "Unmarked";
  return { keep: "Keep", relabel: `Relabel as ${mark.label}`, drop: "Drop" }[mark.decision];
}

/** The button that stands for a mark. */
function actionOf(item, mark) {
  return mark?.decision === "relabel" && mark.label !== suggestion(item) ? "other" : mark?.decision;
}

function showMark(node, item, mark) {
  const text = markText(mark);
  if (node.querySelector(".mark").textContent === text) return;
  node.dataset.decision = mark?.decision ?? "";
  node.querySelector(".mark").textContent = text;
  const suggested = suggestion(item) === null ? "" : `, suggested ${suggestion(item)}`;
  node.setAttribute("aria-label", `${item.id}, given ${item.label ?? "none"}${suggested}. ${text}`);
  for (const button of node.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", button.dataset.action === actionOf(item, mark));
  }
}
