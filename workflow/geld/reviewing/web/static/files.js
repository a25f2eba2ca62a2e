// The dialog that sums up the review, and in which decisions are exported and loaded.

function download(name, text) {
  const file = new Blob([text], { type: "text/csv;charset=utf-8" });
  const link = make("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  // Some browsers read the file only once the reviewer has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}

async function exportDecisions() {
  // Decisions that an earlier release saved without a name get one before they leave.
  const unnamed = review.status.reviewers.some((each) => each.name.startsWith(UNNAMED));
  if (facts.offline && unnamed && !review.reviewer) await review.introduce();
  const entries = await review.inTurn(() => review.call("entries"));
  if (!entries) return;
  download("decisions.csv", decisionsCsv(entries, facts.run));
  review.source.noteExport?.(facts.run);
}

async function loadDecisions(file) {
  try {
    const { count, outdated, warnings } = await review.source.load(review.reviewer, file);
    const lines = [`${file.name} had new decisions on ${counted(count, "row")}.`, ...warnings];
    if (outdated) {
      lines.push(`Its reviewers have since changed ${counted(outdated, "decision")} in it.`);
    }
    return lines.join(" ");
  } catch (error) {
    return `Not loaded. ${error.message}`;
  }
}

function tallyInWords(tally) {
  const words = { keep: "kept", relabel: "relabelled", drop: "dropped", unsure: "unsure" };
  const present = DECISIONS.filter((name) => tally[name]);
  return present.map((name) => `${thousands(tally[name])} ${words[name]}`);
}

function showSummary() {
  const { status } = review;
  const { conflict } = status.tally;
  const people = status.reviewers.map(({ name, rows }) => `${name} (${thousands(rows)})`);
  const lines = [
    `${tallyInWords(status.tally).join(", ") || "No row has been settled yet"}.`,
    people.length > 0 && `Decided by ${people.join(", ")}.`,
    facts.scored > 0 && rateInWords(status),
    consistencyInWords(status),
    status.interval && `Errors left with these decisions: about ${roughly(status.remaining)}.`,
    conflict > 0 && [
      make("a", { href: $("#conflicts").href }, `Settle ${counted(conflict, "conflict")}`),
      " first, or the command will refuse.",
    ],
  ];
  fill(
    $("#summary"),
    lines.filter(Boolean).map((line) => make("li", {}, line)),
  );
  const { bestLabels } = status;
  $("#with-best").hidden = !bestLabels?.changed;
  if (bestLabels) $("#with-best span").textContent = bestLabelsInWords(bestLabels);
}

/** Scoring again replaces report.html, and the browser may still hold decisions on the old one. */
function showStranded() {
  const [stranded] = review.source.stranded?.() ?? [];
  $("#stranded").hidden = !stranded;
  if (!stranded) return;
  $("#stranded button").onclick = () => {
    download("decisions-earlier.csv", decisionsCsv(new Log(stranded, []).current(), stranded));
    review.source.noteExport(stranded);
    showStranded();
  };
}

showStranded();
review.addEventListener("status", () => $("#files").open && showSummary());
$("#finish").addEventListener("click", () => {
  showSummary();
  $("#loaded").textContent = "";
  $("#files").showModal();
});
$("#export").addEventListener("click", exportDecisions);
$("#load").addEventListener("change", async ({ target }) => {
  const [files, lines] = [[...target.files], []];
  target.value = "";
  if (!review.reviewer && !(await review.introduce())) return;
  for (const file of files) lines.push(await review.inTurn(() => loadDecisions(file)));
  await review.learn();
  await review.matchSpelling();
  $("#loaded").textContent = lines.join("\n");
});
