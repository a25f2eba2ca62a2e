// The class chooser and the enlarged row.

function options(texts, valueOf) {
  const fragment = document.createDocumentFragment();
  for (const text of texts) {
    // An option trims its text, which would make "cat" and "cat " look the same.
    fragment.append(new Option(text === text.trim() ? text : `“${text}”`, valueOf(text)));
  }
  return fragment;
}

/** Calls `chosen` with a class other than the item's own, unless the reviewer cancels. */
function chooseClass(classes, item, chosen) {
  const [dialog, search, list] = ["chooser", "class-search", "class-list"].map(byId);
  const places = new Map(classes.map((name, place) => [name, place]));
  const offer = () => {
    const typed = search.value.toLowerCase();
    // What was typed in full comes first, so that "1" and Enter never gives "10".
    const distance = (name) =>
      [name === search.value, name.toLowerCase() === typed, name.toLowerCase().startsWith(typed)]
        .filter((holds) => !holds).length;
    const names = classes
      .filter((name) => name !== item.label && name.toLowerCase().includes(typed))
      .sort((a, b) => distance(a) - distance(b));
    list.replaceChildren(options(names, (name) => places.get(name)));
    // The row's own label, typed in full, is no request for a longer one that contains it.
    list.selectedIndex = search.value === item.label ? -1 : 0;
  };
  const accept = () => {
    if (list.selectedIndex < 0) return;
    dialog.close();
    chosen(classes[Number(list.value)]);
  };
  search.oninput = offer;
  list.ondblclick = byId("choose").onclick = accept;
  search.onkeydown = list.onkeydown = (event) => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") accept();
    else if (event.key === "Escape") dialog.close();
    else if (step) list.selectedIndex = clamped(list.selectedIndex + step, list.length);
    else return;
    event.preventDefault();
  };
  search.value = "";
  offer();
  openOn(dialog, item);
}

function clamped(place, length) {
  return Math.max(0, Math.min(length - 1, place));
}

/** A dialog can cover the row that it is about, so it shows a copy. */
function openOn(dialog, item) {
  const node = itemNode(item);
  node.querySelector(".decide").remove();
  node.removeAttribute("data-row");
  node.removeAttribute("tabindex");
  dialog.querySelector(".excerpt").replaceChildren(node);
  dialog.showModal();
}

function enlarge(item) {
  openOn(byId("enlarged"), item);
}

for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
