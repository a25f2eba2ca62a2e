// decisions.csv, written and read.

const FORMULA_START = /^[=+\-@\t\r']/;
const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$/;

/** An apostrophe keeps a spreadsheet from running the text. Readers take it off again. */
function inert(text) {
  return FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}

function decisionsCsv(entries, run) {
  const classes = new Set(facts.classes);
  const adds = (label) => editor.namesIn(label).some((name) => !classes.has(name));
  const columns = {
    id: (entry) => entry.id,
    decision: (entry) => entry.decision,
    new_label: (entry) => entry.label,
    row: (entry) => String(entry.row),
    run: () => run,
    decided_by: (entry) => entry.reviewer,
    decided_at: (entry) => new Date(entry.time).toISOString(),
    in_group: (entry) => (entry.inGroup ? "yes" : ""),
    added_class: (entry) => (entry.label && adds(entry.label) ? "yes" : ""),
    row_check: (entry) => entry.check,
    overrules: (entry) => (entry.overrules.length ? JSON.stringify(entry.overrules) : ""),
    second_look: (entry) => entry.secondLook ?? "",
  };
  const quoted = (cell) => `"${inert(cell).replaceAll('"', '""')}"`;
  const line = (entry) => Object.values(columns).map((cell) => quoted(cell(entry)));
  // The byte-order mark is what makes Excel read the file as UTF-8.
  return "\ufeff" + [Object.keys(columns), ...entries.map(line), ""].join("\r\n");
}

/** The lines under the header, each a map from heading to cell. */
function csvLines(text) {
  const separator = text.match(/decision"?([,;\t])/i)?.[1] ?? text.match(/[,;\t]/)?.[0] ?? ",";
  const content = `(?:"((?:[^"]|"")*)"|([^${separator}\r\n]*))`;
  const cell = new RegExp(`${content}(${separator}|\r\n?|\n|$)`, "gy");
  const lines = [[]];
  for (const [, quoted, plain, end] of text.matchAll(cell)) {
    lines.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'/, ""));
    if (end !== separator) lines.push([]);
  }
  const heading = (name) => folded(name).replace(/[ -]/g, "_");
  const start = lines.findIndex((cells) => cells.map(heading).includes("decision"));
  if (start < 0) throw new Error("it has no column “decision”.");
  const headings = lines[start].map(heading);
  const mapped = (cells) => new Map(cells.map((each, at) => [headings[at], each]).reverse());
  return lines.slice(start + 1).map(mapped);
}

/** Only what an export says outright is taken. Whatever needs judgement is for `geld review`. */
function entryOf(line, file, held) {
  const cell = (name) => line.get(name) ?? "";
  const yes = (name) => ["yes", "true", "1"].includes(folded(cell(name)));
  const refuse = (why) => {
    throw new Error(`id “${cell("id")}” ${why}`);
  };
  let label = cell("new_label");
  let decision = folded(cell("decision")) || (label.trim() ? "relabel" : "");
  if (!decision && !cell("decided_at").trim()) return null;
  if (cell("run").trim() !== facts.run) {
    refuse("was decided on another input. Give the file to `geld score --decisions`.");
  }
  const row = /^\d+$/.test(cell("row").trim()) ? Number(cell("row")) : Infinity;
  const item = held.get(row);
  if (row >= facts.rows || (item && item.id !== cell("id"))) refuse("is not that of its row.");
  if (decision && !DECISIONS.includes(decision)) refuse(`has the decision “${decision}”.`);
  if (decision !== "relabel" && label.trim()) refuse(`has a new_label, but is “${decision}”.`);
  if (decision === "relabel") {
    label = editor.spelt(label);
    const known = editor.namesIn(label).every((name) => facts.classes.includes(name));
    if (!label || !(known || yes("added_class"))) {
      refuse(`has the new_label “${cell("new_label")}”, which is no label of these rows.`);
    }
  }
  if (decision === "relabel" && label === item?.label) decision = "keep";
  if (decision !== "relabel") label = "";
  const time = cell("decided_at").trim() ? Date.parse(cell("decided_at")) : file.lastModified;
  if (!Number.isFinite(time)) refuse("has no readable time in decided_at.");
  const reviewer = cell("decided_by").trim() || `${file.name} ${file.lastModified % 10_000}`;
  const check = item?.check ?? cell("row_check");
  const overrules =
    overrulesIn(cell("overrules")) ?? refuse("has changed in the column overrules.");
  const marks = { inGroup: yes("in_group"), overrules, secondLook: folded(cell("second_look")) };
  return { row, id: cell("id"), check, decision, label, reviewer, time, ...marks };
}

/** Pairs of a reviewer and a time, or null if the text holds anything else. */
function overrulesIn(text) {
  try {
    const pairs = JSON.parse(text.trim() || "[]");
    const isPair = ([name, time]) => typeof name === "string" && Number.isInteger(time);
    return pairs.every(isPair) ? pairs.map(([name, time]) => [name, time]) : null;
  } catch {
    return null;
  }
}
