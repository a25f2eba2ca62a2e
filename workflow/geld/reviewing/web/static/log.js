// The log of an offline copy, in the browser's storage. It does what session/journal.py does for
// the server. Each step has a storage key of its own and never changes, so two tabs cannot
// overwrite each other's work.

/** Earlier releases gave such a name to a reviewer who had not typed one. */
const UNNAMED = "unnamed reviewer";

class Log {
  #given;
  #storage;
  #clock;
  #prefixes;
  #steps = new Map();
  #unsaved = new Map();
  #rows = new Map();
  #unreadable = false;
  /** Grows with every change. */
  version = 0;

  /** `given` are the entries that the report came with. `storage` returns the browser's storage. */
  constructor(run, given, storage = () => localStorage, clock = Date.now) {
    this.#prefixes = { steps: `geld:steps:${run}:`, marks: `geld:${run}:` };
    [this.#given, this.#storage, this.#clock] = [[...given], storage, clock];
    try {
      for (const key of Object.keys(storage())) this.#read(key);
    } catch {
      this.#unreadable = true;
    }
    this.#rebuild();
  }

  /** Takes in what another tab has stored under this key. */
  notice(key) {
    if (key && this.#read(key)) this.#rebuild();
  }

  history(row) {
    return this.#rows.get(row) ?? [];
  }

  rows() {
    return [...this.#rows.keys()].sort((a, b) => a - b);
  }

  /** Each reviewer's newest entries, which is what an export holds. */
  current() {
    const inOrder = byKeys((entry) => [entry.time, entry.decision]);
    return this.rows().flatMap((row) => latest(this.history(row)).sort(inOrder));
  }

  get failing() {
    return this.#unreadable || this.#unsaved.size > 0;
  }

  /** Saves the author's own entries, as one step. */
  decide(author, entries) {
    const made = entries.map((entry) => revised(this.history(entry.row), entry));
    this.#append({ author, entries: this.#stamped(made), size: made.length });
  }

  /** Returns on how many rows the file said something new, and how many lines were outdated. */
  load(author, entries) {
    const unknown = (entry) => !this.history(entry.row).some((each) => sameEntry(each, entry));
    const outdated = (entry) => isOutdated(this.history(entry.row), entry);
    const result = {
      count: rowsOf(entries.filter((entry) => unknown(entry) && !outdated(entry))).length,
      outdated: entries.filter(outdated).length,
    };
    this.#append({ author, entries, size: rowsOf(entries).length, file: true });
    return result;
  }

  /** That person's last step that has not been undone. */
  undoable(author) {
    const undone = this.#undone();
    return this.#inOrder().findLast((s) => s.author === author && s.size && !undone.has(s.key));
  }

  /** Takes back the author's last step, and returns the rows that this touched. */
  undo(author) {
    const step = this.undoable(author);
    if (!step) return [];
    const own = step.file ? [] : step.entries;
    const restored = own.flatMap((made) => takenBack(this.history(made.row), made) ?? []);
    this.#append({ author, entries: this.#stamped(restored), size: 0, undoes: step.key });
    return rowsOf(step.file ? step.entries : restored);
  }

  /** Moves the answers of someone who corrects their name, and returns how many there were. */
  rename(before, reviewer) {
    if (before === reviewer) return 0;
    const said = this.rows().flatMap((row) => renamed(this.history(row), before, reviewer));
    for (const author of [reviewer, before]) {
      const entries = said.filter((entry) => entry.reviewer === author);
      if (entries.length) this.#append({ author, entries, size: 0 });
    }
    return rowsOf(said).length;
  }

  /** Returns whether the key held something for this log. */
  #read(key) {
    const isStep = key.startsWith(this.#prefixes.steps);
    if (!isStep && !key.startsWith(this.#prefixes.marks)) return false;
    const value = JSON.parse(this.#storage().getItem(key));
    if (isStep && value) this.#steps.set(key, { ...value, key });
    // Earlier releases stored only each reviewer's newest entry for a row.
    if (!isStep && Number.isInteger(value?.row) && Number.isFinite(value.time)) {
      const defaults = { reviewer: UNNAMED, inGroup: false, check: "", overrules: [] };
      this.#given.push({ ...defaults, ...value, decision: value.decision ?? "" });
    }
    return true;
  }

  #inOrder() {
    return [...this.#steps.values()].sort(byKeys((step) => [step.time, step.key]));
  }

  #undone() {
    return new Set([...this.#steps.values()].map((step) => step.undoes));
  }

  #rebuild() {
    const undone = this.#undone();
    this.#rows = new Map();
    this.#take(this.#given);
    for (const step of this.#inOrder()) {
      if (!(step.file && undone.has(step.key))) this.#take(step.entries);
    }
  }

  #take(entries) {
    for (const entry of entries) {
      const history = this.history(entry.row);
      if (history.some((each) => sameEntry(each, entry))) continue;
      this.#rows.set(entry.row, [...history, entry]);
    }
    this.version += 1;
  }

  #stamped(entries) {
    const now = this.#clock();
    return entries.map((entry) => stamped(this.history(entry.row), entry, now));
  }

  #append(step) {
    const time = Math.max(this.#clock(), (this.#inOrder().at(-1)?.time ?? 0) + 1);
    const key = `${this.#prefixes.steps}${time}:${Math.random().toString(36).slice(2)}`;
    this.#steps.set(key, { ...step, time, key });
    this.#unsaved.set(key, { ...step, time });
    if (this.#steps.get(step.undoes)?.file) this.#rebuild();
    else this.#take(step.entries);
    // Earlier failures are tried again, as room may have been made since.
    try {
      for (const [name, value] of this.#unsaved) {
        this.#storage().setItem(name, JSON.stringify(value));
        this.#unsaved.delete(name);
      }
    } catch {
      // `failing` now says so, and the page shows a banner.
    }
  }
}

function rowsOf(entries) {
  return [...new Set(entries.map((entry) => entry.row))].sort((a, b) => a - b);
}
