// The reviewer's marks. Each has a storage entry of its own, so two tabs never overwrite each
// other's work. A removed mark stays as an entry without a decision, so that wherever two copies
// of a mark meet, the later one can win.

const DECISIONS = ["keep", "relabel", "drop"];

function isEntry(entry) {
  return (
    Number.isInteger(entry?.row) &&
    Number.isFinite(entry.time) &&
    typeof entry.id === "string" &&
    typeof entry.label === "string" &&
    (entry.decision === null || DECISIONS.includes(entry.decision))
  );
}

function parsed(json) {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

class Marks {
  #entries = new Map();
  #unsaved = new Set();
  #history = [];
  #prefix;
  #origin;
  #exported = true;
  #storageFails = false;
  /** Whether another page of the report is known to use the same storage as this one. */
  shared = false;

  constructor({ run, edition, page }) {
    this.#prefix = `geld:${run}:`;
    this.#origin = { edition, page };
    this.#storageFails = !this.#store(`page:${page}`, true);
    this.read();
  }

  get(row) {
    const entry = this.#entries.get(row);
    return entry?.decision ? entry : undefined;
  }

  /** Removed marks too. */
  entries() {
    return [...this.#entries.values()];
  }

  all() {
    return this.entries()
      .filter((entry) => entry.decision)
      .sort((a, b) => a.row - b.row);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  get failing() {
    return this.#storageFails || this.#unsaved.size > 0;
  }

  get atRisk() {
    return this.#unsaved.size > 0 && !this.#exported;
  }

  noteExport() {
    this.#exported = true;
  }

  /** Applies `{row, id, decision, label}` changes as one step of the undo history. */
  set(changes) {
    const blank = { decision: null, label: "" };
    this.#history.push(changes.map((change) => this.get(change.row) ?? { ...change, ...blank }));
    this.#stamp(changes.map((change) => ({ ...change, ...this.#origin })));
  }

  /** Returns the rows that changed. */
  undo() {
    const before = this.#history.pop() ?? [];
    this.#stamp(before);
    return before.map((entry) => entry.row);
  }

  /** Takes in the entries that another page has handed over. */
  merge(entries) {
    this.#write(entries.filter((entry) => this.#isNews(entry)));
  }

  /** Takes in what other tabs have stored, under the given keys or under all. */
  read(keys) {
    try {
      for (const key of keys ?? Object.keys(localStorage)) {
        if (!key?.startsWith(this.#prefix)) continue;
        const name = key.slice(this.#prefix.length);
        if (name.startsWith("page:")) {
          this.shared ||= name !== `page:${this.#origin.page}`;
          continue;
        }
        const entry = parsed(localStorage.getItem(key));
        if (this.#isNews(entry)) this.#entries.set(entry.row, entry);
      }
    } catch {
      this.#storageFails = true;
    }
  }

  #isNews(entry) {
    return isEntry(entry) && entry.time > (this.#entries.get(entry.row)?.time ?? 0);
  }

  #stamp(entries) {
    // A change has to be later than what it replaces, even if the clock has been set back.
    const after = (row) => Math.max(Date.now(), (this.#entries.get(row)?.time ?? 0) + 1);
    this.#write(entries.map((entry) => ({ ...entry, time: after(entry.row) })));
  }

  #write(entries) {
    for (const entry of entries) {
      this.#entries.set(entry.row, entry);
      this.#unsaved.add(entry.row);
      this.#exported = false;
    }
    // Earlier failures are tried again, as room may have been made since.
    for (const row of this.#unsaved) {
      this.#storageFails = !this.#store(row, this.#entries.get(row));
      if (this.#storageFails) break;
      this.#unsaved.delete(row);
    }
  }

  #store(name, value) {
    try {
      localStorage.setItem(this.#prefix + name, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}
