// Shows the view that the address names, and keeps the bar at the top current.

const views = { overview, check, browse };
let view = null;

async function route() {
  const [wanted, search] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(views, wanted) ? wanted : "overview";
  if (view !== views[name]) scrollTo(0, 0);
  view = views[name];
  Deck.active = view.deck;
  $("#enlarged").close();
  $("#files").close();
  for (const each of Object.keys(views)) {
    $(`#view-${each}`).hidden = each !== name;
    $(`nav a[href^="#${each}"]`).ariaCurrent = each === name ? "page" : null;
  }
  $("#keys").hidden = view === overview;
  $("main").ariaBusy = "true";
  await view.open(new URLSearchParams(search)).catch((error) => announce(error.message));
  $("main").ariaBusy = "false";
}

/** The line of keys says what each digit stands for. */
function showDigits() {
  const names = NAMES_ARE_DIGITS ? [] : review.classes.slice(0, 9);
  const legend = names.map((name) => make("span", {}, digitOf(name), named(name)));
  const range = [make("kbd", {}, NAMES_ARE_DIGITS ? "0–9" : "1–9"), editor.digits];
  fill($("#digits"), legend.length ? legend : make("span", {}, range));
}

function showBar({ tally, undo }) {
  showDigits();
  $("#who").textContent = review.reviewer || "Give your name";
  $("#tally").textContent = tallyInWords(tally).join(" · ");
  $("#tally").href = browseAddress({ view: "all", state: "decided" });
  $("#conflicts").hidden = !tally.conflict;
  $("#conflicts").textContent = `${counted(tally.conflict, "conflict")} to settle`;
  $("#conflicts").href = browseAddress({ view: "all", state: "conflict" });
  $("#undo").disabled = !undo;
  $("#undo").textContent = undo > 1 ? `Undo ${counted(undo, "row")}` : "Undo";
}

/** Nobody should wonder what Undo has changed, so a row that is not on this page is put first. */
async function showUndone({ count, row }) {
  const deck = Deck.active;
  const at = deck.items.findIndex((item) => item.row === row);
  if (at >= 0) return deck.moveTo(at);
  if (count > 1) return;
  const item = await review.call("row", { row });
  if (item) deck.bringBack(item);
}

review.addEventListener("status", () => {
  showBar(review.status);
  if (view) view.update()?.catch(() => {});
  else route();
});
review.addEventListener("named", () => showBar(review.status));
review.addEventListener("undone", ({ detail }) => showUndone(detail));
addEventListener("hashchange", () => review.status && route());
$("#undo").addEventListener("click", () => review.undo());
$("#who").addEventListener("click", () => review.status && review.introduce());
review.refresh();
