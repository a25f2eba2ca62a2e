// Deciding the whole of the open list at once, beside typical rows of its classes.

function showGroup({ total, open, hidden }, query) {
  const set = query.copies === null ? "" : ` in set ${query.copies} of copies`;
  $("#total").textContent = counted(total, "row") + set;
  $("#finished").hidden = !total || open > 0;
  const partial = facts.offline && facts.offline.held < facts.rows;
  $("#scope").textContent = partial
    ? `This copy holds ${thousands(facts.offline.held)} of the ${counted(facts.rows, "row")}. ` +
      "`geld review` reaches them all."
    : "";
  const everywhere = browseAddress({ view: "all", search: query.search });
  const narrowed = query.search && everywhere !== browseAddress(query);
  const widen = hidden ? "A filter hides the row with that id. Show it" : "Search all rows";
  Object.assign($("#widen"), { textContent: narrowed ? widen : "", href: everywhere });
  $("#widen").classList.toggle("fault", hidden);
  $("#undecided").textContent = `All ${thousands(open)} undecided:`;
  $("#group-actions").hidden = !open;
  const suggests =
    ["flagged", "offered", "unchecked_changes", "newly_flagged"].includes(query.view) ||
    query.suggested ||
    query.fault ||
    query.slice !== null;
  $('[data-group="relabel"]').hidden = !suggests;
  $('[data-group="keep_one"]').hidden = query.view !== "copies";
  $('[data-group="drop"]').classList.toggle("primary", query.view === "outliers");
}

/** What the open list is, where its name does not say enough. */
async function showAbout(query) {
  const { bestLabels } = review.status;
  let words = "";
  if (query.slice !== null) {
    words = (await review.call("groups")).slices[query.slice - 1]?.text ?? "";
  } else if (query.view === "unchecked_changes" && bestLabels) {
    words =
      "`geld apply --best-labels` writes each suggestion here. " +
      bestLabelsInWords(bestLabels) +
      " The least certain come first, and a row that you keep is left as it is.";
  }
  fill($("#about-list"), query.slice === null ? withCode(words) : words).hidden = !words;
}

async function showTypical(query) {
  const labels = [...new Set([query.given, query.suggested].filter(Boolean))];
  const parts = await Promise.all(labels.map((label) => typicalOf(label, facts.images ? 6 : 2)));
  if (query === browse.query) fill($("#typical"), parts).hidden = !parts.some(Boolean);
}

function groupQuestion({ decision, label, add = [], remove = [] }, { count, dropped }, query) {
  const rows = counted(count, "row");
  if (decision === "keep_one") return `Drop ${counted(dropped, "row")}, and keep one of each set`;
  if (decision !== "relabel") return `${decision === "keep" ? "Keep" : "Drop"} ${rows}`;
  if (add.length || remove.length) return `Relabel ${rows}: ${tagChangesInWords(add, remove)}`;
  const shared = label || (facts.exclusive && query.suggested);
  return `Relabel ${rows} ${shared ? editor.inWords(shared) : "as suggested"}`;
}

async function decideGroup(action) {
  if (!review.reviewer && !(await review.introduce())) return;
  const { query, stamp } = browse;
  let answer = { decision: action };
  if (action === "other") {
    const chosen = await editor.choose({ title: `The true ${editor.noun} of these rows` });
    if (!chosen) return;
    answer = { decision: "relabel", ...chosen };
  }
  const plan = await review.inTurn(() => review.call("plan_group", { query, stamp, answer }));
  if (!plan) return;
  const spared = {
    keep_one: "A set whose labels differ is left out: choose its row with “Keep only this copy”.",
    relabel:
      plan.outliers && `Left out as outliers, whose suggestions mean little: ${plan.outliers}.`,
  }[answer.decision];
  if (!plan.count) return announce(spared || "None of these rows has a suggestion.");
  const words = groupQuestion(answer, plan, query);
  $("#question").textContent = `${words}?`;
  $("#spared").textContent = spared || "";
  $("#confirm").textContent = words.split(" ")[0];
  const confirmed = await ask($("#confirmation"), (say) => {
    $("#confirm").onclick = (event) => event.detail < 2 && say(true);
  });
  if (!confirmed) return;
  const count = await review.write("decide_group", { query, stamp, expected: plan.count, answer });
  if (count !== undefined) announce(`${counted(count, "row")} decided. Undo takes that back.`);
  review.learn();
}

for (const button of document.querySelectorAll("[data-group]")) {
  onPress(button, () => decideGroup(button.dataset.group));
}
