// The dialog in which decisions are exported and loaded, and the reviewer is named.

async function exportDecisions() {
  const entries = await review.change(() => review.call("entries"));
  if (!entries) return;
  const file = new Blob([decisionsCsv(entries)], { type: "text/csv;charset=utf-8" });
  const link = make("a", { href: URL.createObjectURL(file), download: "decisions.csv" });
  link.click();
  review.source.noteExport();
  // Some browsers read the file only once the reviewer has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}

async function loadDecisions(file) {
  try {
    const { count, warnings } = await review.source.load(review.reviewer, file);
    return [`${file.name} had news on ${counted(count, "row")}.`, ...warnings].join(" ");
  } catch (error) {
    return `Not loaded. ${error.message}`;
  }
}

$("#finish").addEventListener("click", () => {
  $("#reviewer").value = review.reviewer;
  $("#loaded").textContent = "";
  $("#files").showModal();
});
$("#export").addEventListener("click", exportDecisions);
$("#reviewer").addEventListener("change", ({ target }) => {
  target.value = target.value.trim() || review.reviewer;
  review.rename(target.value);
});
$("#load").addEventListener("change", async ({ target }) => {
  const lines = [];
  for (const file of target.files) lines.push(await review.change(() => loadDecisions(file)));
  target.value = "";
  await review.learn();
  $("#loaded").textContent = lines.join("\n");
});
