// The source of rows and keeper of decisions in report.html. It answers the server's calls.

const MISSING_PARTS =
  "Some rows or images are missing. Keep the folder report_pages beside this file.";

class Offline {
  #held = new Held();
  #marks;
  #lists = new Map();
  #audit;
  #status;

  constructor(reviewer) {
    this.#marks = new Marks(facts.offline.entries, reviewer);
  }

  get trouble() {
    if (!this.#marks.failing) return "";
    return (
      "This browser is not saving your decisions: its storage is full or turned off. " +
      "Export them before you close or reload this page."
    );
  }

  async call(name, values = {}) {
    await this.#held.ready;
    return this[name](values);
  }

  image(row) {
    return this.#held.image(row);
  }

  async load(reviewer, file) {
    try {
      const entries = csvLines(await file.text()).map((line) => entryOf(line, file, this.#held));
      if (!entries.some(Boolean)) throw new Error("no row has a decision.");
      return { count: this.#marks.merge(entries.filter(Boolean)), warnings: [] };
    } catch (error) {
      throw new Error(
        `${file.name}: ${error.message} \`geld review\` can load more kinds of file.`,
      );
    }
  }

  noteExport() {
    this.#marks.noteExport();
  }

  /** It is asked for every few seconds, and a large group makes it slow to work out. */
  status() {
    const key = `${this.#marks.step} ${this.#held.incomplete}`;
    if (this.#status?.key !== key) this.#status = { key, value: this.#freshStatus() };
    return this.#status.value;
  }

  #freshStatus() {
    const [given, marks] = [facts.offline, this.#marks];
    const tally = { keep: 0, relabel: 0, drop: 0, unsure: 0, conflict: 0 };
    const decided = this.#shown(marks.rows()).filter((item) => stateOf(item.history) !== "open");
    for (const row of marks.rows()) {
      const state = stateOf(marks.history(row));
      if (state !== "open") tally[state] += 1;
    }
    const labels = marks.rows().flatMap((row) => marks.history(row).map((entry) => entry.label));
    const names = [...new Set(labels)].filter(Boolean).flatMap(editor.namesIn);
    this.#audit ??= this.#held.inView("audit");
    const next = this.#audit.findIndex((item) => !lookedAt(marks.history(item.row)));
    const classes = new Set(facts.classes);
    return {
      ...offlineProgress(decided, next < 0 ? this.#audit.length : next),
      tally,
      flagged: given.flagged,
      openFlagged: given.flagged - decided.filter((item) => item.flagged).length,
      edition: 0,
      learning: false,
      step: marks.step,
      added: [...new Set(names)].filter((name) => !classes.has(name)),
      undo: marks.undoable,
      warnings: given.warnings,
      notices: [...given.notices, ...(this.#held.incomplete ? [MISSING_PARTS] : [])],
    };
  }

  groups() {
    return facts.offline.groups;
  }

  page({ query, stamp, start, count }) {
    const items = this.#list(query, stamp);
    const shown = this.#shown(items.slice(start, start + count).map((item) => item.row));
    return {
      total: items.length,
      open: this.#undecided(items).length,
      items: query.view === "audit" ? shown.map(blinded) : shown,
    };
  }

  typical({ label }) {
    const { typical } = facts.offline;
    return this.#shown(Object.hasOwn(typical, label) ? typical[label] : []).map(blinded);
  }

  neighbours({ rows }) {
    const shown = ([row, label]) => this.#held.get(row) ?? { row, label, id: "", cells: [] };
    return Object.fromEntries(rows.map((row) => [row, this.#held.get(row).near?.map(shown) ?? []]));
  }

  histories({ rows }) {
    return Object.fromEntries(rows.map((row) => [row, this.#marks.history(row)]));
  }

  entries() {
    return this.#marks.rows().flatMap((row) => latest(this.#marks.history(row)));
  }

  decide({ reviewer, answer }) {
    const item = this.#held.get(answer.row);
    const others = answer.overrules.filter((name) => name !== reviewer);
    const withdrawn = others.map((name) => entryFor(item, name, { decision: "", label: "" }));
    this.#marks.set([entryFor(item, reviewer, answer), ...withdrawn]);
    return this.#marks.history(item.row);
  }

  decide_group({ reviewer, query, stamp, answer }) {
    const entries = this.#undecided(this.#list(query, stamp))
      .map((item) => [item, { ...answer, label: answer.label || item.suggested }])
      .filter(([, { decision, label }]) => decision !== "relabel" || label)
      .map(([item, own]) => ({ ...entryFor(item, reviewer, own), inGroup: true }));
    this.#marks.set(entries);
    return entries.length;
  }

  undo() {
    return this.#marks.undo();
  }

  learn() {}

  rename({ before, reviewer }) {
    this.#marks.rename(before, reviewer);
  }

  #shown(rows) {
    const items = rows.map((row) => this.#held.get(row)).filter(Boolean);
    // As from the server, the nearest rows come by a call of their own.
    return items.map(({ near, ...item }) => ({ ...item, history: this.#marks.history(item.row) }));
  }

  #undecided(items) {
    return items.filter((item) => stateOf(this.#marks.history(item.row)) === "open");
  }

  #list(query, stamp) {
    const key = JSON.stringify([query, stamp]);
    const words = query.search?.trim();
    const passes = (item) => {
      const history = this.#marks.history(item.row);
      const state = stateOf(history);
      return (
        !(query.view === "audit" && lookedAt(history)) &&
        !(query.view === "queue" && state !== "open") &&
        (!query.state || (query.state === "decided" ? state !== "open" : state === query.state)) &&
        (!query.given || editor.namesIn(item.label).includes(query.given)) &&
        (!query.suggested || editor.namesIn(item.suggested ?? "").includes(query.suggested)) &&
        (!query.fault || item.faults?.includes(query.fault)) &&
        (query.copies ?? item.copies) === item.copies &&
        (!words || this.#held.holds(item, words))
      );
    };
    const items = this.#lists.get(key) ?? this.#held.inView(query.view).filter(passes);
    this.#lists = new Map([...this.#lists, [key, items]].slice(-8));
    return items;
  }
}

function blinded({ row, id, label, note, cells, votes, history }) {
  return { row, id, label, note, cells, votes, history };
}

function entryFor({ row, id, check, label: given }, reviewer, { decision, label }) {
  if (decision === "relabel" && label === given) decision = "keep";
  if (decision !== "relabel") label = "";
  return { row, id, check, decision, label, reviewer, inGroup: false };
}
