// decisions.csv, and the words that say what it holds.

const FORMULA_START = /^[=+\-@\t\r']/;
const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;

function thousands(count) {
  return count.toLocaleString("en");
}

function counted(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** An apostrophe keeps a spreadsheet from running the text. `geld apply` takes it off again. */
function inert(text) {
  return FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}

function decisionsCsv(marks, run) {
  const lines = marks.map((mark) =>
    [inert(mark.id), mark.decision, inert(mark.label), String(mark.row), run]
      .map((cell) => `"${cell.replaceAll('"', '""')}"`)
      .join(","),
  );
  return ["id,decision,new_label,row,run", ...lines, ""].join("\r\n");
}

function downloadDecisions(marks, run) {
  const link = document.createElement("a");
  const file = new Blob([decisionsCsv(marks, run)], { type: "text/csv;charset=utf-8" });
  link.href = URL.createObjectURL(file);
  link.download = "decisions.csv";
  link.click();
  // Some browsers read the file only once the reviewer has chosen where to save it.
  setTimeout(() => URL.revokeObjectURL(link.href), 600_000);
}

function tally(marks) {
  const count = (decision) => thousands(marks.filter((mark) => mark.decision === decision).length);
  return DECISIONS.map((decision) => `${count(decision)} ${decision}`).join(" · ");
}

/** Such as "3 marks: 2 from page 1, 1 from page 4". */
function provenance(marks, report) {
  const total = counted(marks.length, "mark");
  const pages = marks.map((mark) => (mark.edition === report.edition ? mark.page : 0));
  if (report.pages === 1 && !pages.includes(0)) return total;
  const counts = new Map();
  for (const page of pages.sort((a, b) => a - b)) counts.set(page, (counts.get(page) ?? 0) + 1);
  const source = (page) => (page ? `page ${page}` : "another report on the same input");
  if (counts.size === 1) return `${total} from ${source(pages[0])}`;
  const parts = [...counts].map(([page, count]) => `${thousands(count)} from ${source(page)}`);
  return `${total}: ${parts.join(", ")}`;
}

function exportContents(marks, report) {
  const all = marks.all();
  const holds = all.length ? `An export holds ${provenance(all, report)}.` : "No marks yet.";
  if (report.pages === 1 || (marks.shared && !marks.failing)) return holds;
  return `${holds} If marks from another page are missing here, export them from that page too.`;
}
