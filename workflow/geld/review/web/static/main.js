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
  for (const each of Object.keys(views)) {
    $(`#view-${each}`).hidden = each !== name;
    $(`nav a[href^="#${each}"]`).ariaCurrent = each === name ? "page" : null;
  }
  $("#keys").hidden = view === overview;
  $("main").ariaBusy = "true";
  await view.open(new URLSearchParams(search)).catch((error) => announce(error.message));
  $("main").ariaBusy = "false";
}

function showBar({ tally, undo }) {
  const words = { keep: "kept", relabel: "relabelled", drop: "dropped", unsure: "unsure" };
  const counts = DECISIONS.filter((name) => tally[name]);
  $("#tally").textContent = counts
    .map((name) => `${thousands(tally[name])} ${words[name]}`)
    .join(" · ");
  $("#tally").href = browseAddress({ view: "all", state: "decided" });
  $("#conflicts").hidden = !tally.conflict;
  $("#conflicts").textContent = `${counted(tally.conflict, "conflict")} to settle`;
  $("#conflicts").href = browseAddress({ view: "all", state: "conflict" });
  $("#undo").disabled = !undo;
  $("#undo").textContent = undo > 1 ? `Undo ${counted(undo, "row")}` : "Undo";
}

review.addEventListener("status", () => {
  showBar(review.status);
  if (view) view.update()?.catch(() => {});
  else route();
});
addEventListener("hashchange", () => review.status && route());
$("#undo").addEventListener("click", () => review.undo());
review.refresh();
