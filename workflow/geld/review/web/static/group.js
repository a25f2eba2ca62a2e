// Deciding the whole of the open list at once, beside typical rows of its classes.

let undecidedInGroup = 0;

function showGroup({ total, open }, query) {
  undecidedInGroup = open;
  const set = query.copies === null ? "" : ` in set ${query.copies} of copies`;
  $("#total").textContent = counted(total, "row") + set;
  const partial = facts.offline && facts.offline.held < facts.rows;
  $("#scope").textContent = partial
    ? `This copy holds ${thousands(facts.offline.held)} of the ${counted(facts.rows, "row")}. ` +
      "`geld review` reaches them all."
    : "";
  const narrowed = query.search && query.view !== "all";
  $("#widen").textContent = narrowed ? "Search all rows" : "";
  $("#widen").href = browseAddress({ view: "all", search: query.search });
  $("#undecided").textContent = `All ${thousands(open)} undecided:`;
  $("#group-actions").hidden = !open;
  const suggests = ["flagged", "offered"].includes(query.view) || query.suggested || query.fault;
  $('[data-group="relabel"]').hidden = !suggests;
  $('[data-group="drop"]').classList.toggle("primary", query.view === "outliers");
}

async function showTypical(query) {
  const labels = [...new Set([query.given, query.suggested].filter(Boolean))];
  const parts = await Promise.all(labels.map((label) => typicalOf(label, facts.images ? 6 : 2)));
  if (query === browse.query) fill($("#typical"), parts).hidden = !parts.some(Boolean);
}

async function decideGroup(action) {
  if (!review.reviewer && !(await review.introduce())) return;
  const [{ query, stamp }, expected] = [browse, undecidedInGroup];
  const rows = counted(expected, "row");
  let answer = { decision: action };
  if (action === "other") {
    const chosen = await editor.choose({ title: `The true ${editor.noun} of ${rows}` });
    if (!chosen) return;
    answer = { decision: "relabel", ...chosen };
  }
  const label = answer.label || (facts.exclusive && query.suggested);
  const relabel = `Relabel ${rows} ${label ? editor.inWords(label) : "as suggested"}`;
  const words = { keep: `Keep ${rows}`, drop: `Drop ${rows}`, relabel }[answer.decision];
  $("#question").textContent = `${words}?`;
  $("#confirm").textContent = words.split(" ")[0];
  const confirmed = await ask($("#confirmation"), (say) => {
    $("#confirm").onclick = (event) => event.detail < 2 && say(true);
  });
  if (!confirmed) return;
  const count = await review.write("decide_group", { query, stamp, expected, answer });
  if (count !== undefined) announce(`${counted(count, "row")} decided. Undo takes that back.`);
  review.learn();
}

for (const button of document.querySelectorAll("[data-group]")) {
  onPress(button, () => decideGroup(button.dataset.group));
}
