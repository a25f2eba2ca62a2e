// The source of rows and keeper of decisions in report.html. It answers the server's calls.

const MISSING_PARTS =
  "Some rows or images are missing. Keep the folder report_pages beside this file.";

/** Marks a run whose decisions have not been exported from the report at this address. */
const UNEXPORTED = `geld:unexported:${location.pathname}:`;

class Offline {
  #held = new Held();
  #log = new Log(facts.run, facts.offline.entries);
  #exported = true;
  #lists = new Map();
  #audit;
  #status;

  constructor() {
    addEventListener("storage", (event) => this.#log.notice(event.key));
    addEventListener("beforeunload", (event) => {
      if (this.#log.failing && !this.#exported) event.preventDefault();
    });
  }

  get trouble() {
    if (!this.#log.failing) return "";
    return (
      "This browser is not saving your decisions: its storage is full or turned off. " +
      "Export them before you close or reload this page."
    );
  }

  async call(name, values = {}) {
    await this.#held.ready;
    const before = this.#log.version;
    const result = this[name](values);
    if (this.#log.version !== before) {
      this.#exported = false;
      remembered(UNEXPORTED + facts.run, "yes");
    }
    return result;
  }

  image(row) {
    return this.#held.image(row);
  }

  async load(reviewer, file) {
    await this.#held.ready;
    try {
      const entries = csvLines(await file.text()).map((line) => entryOf(line, file, this.#held));
      if (!entries.some(Boolean)) throw new Error("no row has a decision.");
      return await this.call("take", { reviewer, entries: entries.filter(Boolean) });
    } catch (error) {
      throw new Error(
        `${file.name}: ${error.message} \`geld review\` can load more kinds of file.`,
      );
    }
  }

  take({ reviewer, entries }) {
    return { ...this.#log.load(reviewer, entries), warnings: [] };
  }

  noteExport(run) {
    this.#exported ||= run === facts.run;
    remembered(UNEXPORTED + run, null);
  }

  /** The earlier runs of this report on which the browser holds decisions that never left it. */
  stranded() {
    if (this.#log.failing) return [];
    const marked = Object.keys(localStorage).filter((key) => key.startsWith(UNEXPORTED));
    return marked.map((key) => key.slice(UNEXPORTED.length)).filter((run) => run !== facts.run);
  }

  /** It is asked for every few seconds, and a large group makes it slow to work out. */
  status({ reviewer }) {
    const key = `${this.#log.version} ${this.#held.incomplete}`;
    if (this.#status?.key !== key) this.#status = { key, value: this.#freshStatus() };
    return { ...this.#status.value, undo: this.#log.undoable(reviewer)?.size ?? 0 };
  }

  #freshStatus() {
    const [given, log, decided] = [facts.offline, this.#log, this.#decided()];
    const tally = { keep: 0, relabel: 0, drop: 0, unsure: 0, conflict: 0 };
    for (const row of log.rows()) {
      const state = stateOf(log.history(row));
      if (state !== "open") tally[state] += 1;
    }
    this.#audit ??= this.#held.inView("audit");
    const seen = this.#audit.map((item) => lookedAt(log.history(item.row)));
    const looks = log.current().filter((entry) => entry.secondLook);
    const changed = looks.filter((entry) => entry.secondLook !== "same").length;
    // These figures take a new fit, so they no longer hold once more has been decided.
    const { bestLabels = null, nearlyCertain = null } = isAsReported(log) ? given.figures : {};
    return {
      ...given.figures,
      ...offlineProgress(decided, seen, bestLabels),
      bestLabels,
      nearlyCertain,
      consistency: { asked: looks.length, changed },
      tally,
      flagged: given.flagged,
      openFlagged: given.flagged - decided.filter((item) => item.flagged).length,
      edition: 0,
      learns: false,
      learning: false,
      step: log.version,
      added: addedNames(log),
      reviewers: reviewersIn(log),
      warnings: given.warnings,
      notices: [...given.notices, ...(this.#held.incomplete ? [MISSING_PARTS] : [])],
    };
  }

  groups() {
    return groupsAfter(facts.offline.groups, this.#decided());
  }

  page({ query, stamp, start, count }) {
    const { items, hidden } = this.#list(query, stamp);
    const shown = this.#shown(items.slice(start, start + count).map((item) => item.row));
    return {
      total: items.length,
      open: this.#undecided(items).length,
      hidden,
      items: ["audit", "again"].includes(query.view) ? shown.map(blinded) : shown,
    };
  }

  row({ row }) {
    const [item] = this.#shown([row]);
    return item && this.#isAsked(item) ? { ...blinded(item), blind: true } : item;
  }

  typical({ label, blind }) {
    const { typical } = facts.offline;
    const items = this.#shown(Object.hasOwn(typical, label) ? typical[label] : []);
    return items.filter((item) => !(blind && this.#isAsked(item))).map(blinded);
  }

  neighbours({ rows }) {
    const shown = ([row, label]) => this.#held.get(row) ?? { row, label, id: "", cells: [] };
    return Object.fromEntries(rows.map((row) => [row, this.#held.get(row).near?.map(shown) ?? []]));
  }

  histories({ rows }) {
    return Object.fromEntries(rows.map((row) => [row, this.#log.history(row)]));
  }

  entries() {
    return this.#log.current();
  }

  decide({ reviewer, answer }) {
    const item = this.#held.get(answer.row);
    this.#log.decide(reviewer, [entryFor(item, reviewer, answer)]);
    return this.#log.history(item.row);
  }

  plan_group({ query, stamp, answer }) {
    const { answers, outliers } = this.#plan(query, stamp, answer);
    const dropped = answers.filter(([, own]) => own.decision === "drop").length;
    return { count: answers.length, dropped, outliers };
  }

  decide_group({ reviewer, query, stamp, answer }) {
    const { answers } = this.#plan(query, stamp, answer);
    const entryOfGroup = ([item, own]) => ({ ...entryFor(item, reviewer, own), inGroup: true });
    this.#log.decide(reviewer, answers.map(entryOfGroup));
    return answers.length;
  }

  keep_only({ reviewer, row }) {
    const [item] = this.#shown([row]);
    const dropped = this.#held
      .all()
      .filter((other) => other.copies === item.copies && other.row !== row)
      .map((other) => ({ ...entryFor(other, reviewer, { decision: "drop" }), inGroup: true }));
    const kept = isIn(item, "relabel") ? [] : [entryFor(item, reviewer, { decision: "keep" })];
    this.#log.decide(reviewer, [...kept, ...dropped]);
    return dropped.length;
  }

  undo({ reviewer }) {
    const rows = this.#log.undo(reviewer);
    return { count: rows.length, row: rows[0], id: this.#held.get(rows[0])?.id };
  }

  learn() {}

  rename({ before, reviewer }) {
    return this.#log.rename(before, reviewer);
  }

  #shown(rows) {
    const items = rows.map((row) => this.#held.get(row)).filter(Boolean);
    // As from the server, the nearest rows come by a call of their own.
    return items.map(({ near, ...item }) => ({ ...item, history: this.#log.history(item.row) }));
  }

  #decided() {
    return this.#shown(this.#log.rows()).filter((item) => !isIn(item, "open"));
  }

  #isAsked(item) {
    return item.rank && item.audit <= this.status({}).auditAsked;
  }

  #plan(query, stamp, answer) {
    const staying = this.#decided().filter((item) => isIn(item, "keep", "relabel"));
    const represented = new Set(staying.map((item) => item.copies));
    const undecided = this.#undecided(this.#list(query, stamp).items);
    return planFor(answer, undecided, represented, this.#held.mixedSets());
  }

  #undecided(items) {
    return items.filter((item) => stateOf(this.#log.history(item.row)) === "open");
  }

  #list(query, stamp) {
    const key = JSON.stringify([query, stamp]);
    const words = query.search?.trim();
    const passes = (item) => {
      const history = this.#log.history(item.row);
      const state = stateOf(history);
      return (
        !(query.view === "audit" && !query.state && lookedAt(history)) &&
        !(query.view === "queue" && state !== "open") &&
        (!query.state || (query.state === "decided" ? state !== "open" : state === query.state)) &&
        (!query.given || editor.namesIn(item.label).includes(query.given)) &&
        (!query.suggested || editor.namesIn(item.suggested ?? "").includes(query.suggested)) &&
        (!query.fault || item.faults?.includes(query.fault)) &&
        (query.copies ?? item.copies) === item.copies &&
        (query.slice ?? item.slice) === item.slice &&
        (!words || this.#held.holds(item, words))
      );
    };
    const selected = () => {
      const items = this.#held.inView(query.view).filter(passes);
      const named = words && this.#held.all().find((item) => item.id === words);
      if (!items.includes(named)) return { items, hidden: Boolean(named) };
      return { items: [named, ...items.filter((item) => item !== named)], hidden: false };
    };
    const found = this.#lists.get(key) ?? selected();
    this.#lists = new Map([...this.#lists, [key, found]].slice(-16));
    return found;
  }
}

function blinded({ row, id, label, note, cells, votes, history }) {
  return { row, id, label, note, cells, votes, history };
}

function entryFor({ row, id, check, label: given }, reviewer, answer) {
  let { decision, label } = answer;
  if (decision === "relabel" && label === given) decision = "keep";
  if (decision !== "relabel") label = "";
  const { overrules = [], second_look: secondLook = "" } = answer;
  return { row, id, check, decision, label, reviewer, inGroup: false, overrules, secondLook };
}

/** The new classes or tags that some reviewer's newest entry uses, the oldest first. */
function addedNames(log) {
  const namesOf = (entries) =>
    [...new Set(entries.map((entry) => entry.label))].filter(Boolean).flatMap(editor.namesIn);
  const [given, used] = [new Set(facts.classes), new Set(namesOf(log.current()))];
  const all = log.rows().flatMap((row) => log.history(row));
  const names = new Set(namesOf(all.sort(byKeys((entry) => [entry.time, entry.label]))));
  return [...names].filter((name) => used.has(name) && !given.has(name));
}

/** Whether the log says no more than the report came with. */
function isAsReported(log) {
  const keyOf = ({ row, reviewer, time }) => `${row} ${time} ${reviewer}`;
  const reported = new Set(facts.offline.entries.map(keyOf));
  return log.current().every((entry) => reported.has(keyOf(entry)));
}

/** Everybody who has an answer in the log, and on how many rows. */
function reviewersIn(log) {
  const counts = new Map();
  for (const { reviewer, decision } of log.current()) {
    if (decision) counts.set(reviewer, (counts.get(reviewer) ?? 0) + 1);
  }
  const reviewers = [...counts].map(([name, rows]) => ({ name, rows }));
  return reviewers.sort(byKeys((each) => [-each.rows, each.name]));
}
