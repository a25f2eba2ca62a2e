// Decisions in an offline copy. Each reviewer's entry for a row has a storage key of its own, so
// two tabs never overwrite each other's work. A cleared one stays, without a decision, so that
// wherever two versions meet, the later one can win.

class Marks {
  #rows = new Map();
  #unsaved = new Map();
  #steps = [];
  #prefix = `geld:${facts.run}:`;
  #exported = true;
  #storageFails = false;
  /** Grows with every change. */
  step = 0;

  /** Entries from before they named a reviewer are those of the one at this browser. */
  constructor(entries, reviewer) {
    entries.forEach((entry) => this.#take(entry));
    const read = (key) => {
      if (!key?.startsWith(this.#prefix)) return;
      const entry = JSON.parse(localStorage.getItem(key));
      if (!(Number.isInteger(entry?.row) && Number.isFinite(entry.time))) return;
      this.#take({ reviewer, inGroup: false, check: "", ...entry, decision: entry.decision ?? "" });
    };
    try {
      Object.keys(localStorage).forEach(read);
    } catch {
      this.#storageFails = true;
    }
    addEventListener("storage", (event) => read(event.key));
    addEventListener("beforeunload", (event) => {
      if (this.#unsaved.size && !this.#exported) event.preventDefault();
    });
  }

  history(row) {
    return this.#rows.get(row) ?? [];
  }

  rows() {
    return [...this.#rows.keys()].sort((a, b) => a - b);
  }

  get failing() {
    return this.#storageFails || this.#unsaved.size > 0;
  }

  /** How many rows the last step changed. */
  get undoable() {
    return new Set(this.#steps.at(-1)?.map((entry) => entry.row)).size;
  }

  noteExport() {
    this.#exported = true;
  }

  /** Makes these entries now, as one step. */
  set(entries) {
    this.merge(this.#stamped(entries));
  }

  /** Takes in those that are newer than their reviewer's own, and returns on how many rows. */
  merge(entries) {
    const news = entries.filter((entry) => entry.time > (this.#own(entry)?.time ?? -1));
    if (!news.length) return 0;
    const blank = { decision: "", label: "", inGroup: false };
    this.#steps.push(news.map((entry) => this.#own(entry) ?? { ...entry, ...blank }));
    this.#write(news);
    return this.undoable;
  }

  undo() {
    const [count, before] = [this.undoable, this.#steps.pop() ?? []];
    this.#write(this.#stamped(before));
    return { count, row: before[0]?.row };
  }

  /** Gives a reviewer's entries another name. */
  rename(before, reviewer) {
    const own = this.rows().flatMap((row) => this.#own({ row, reviewer: before }) ?? []);
    const renamed = (entry) => (entry.reviewer === before ? { ...entry, reviewer } : entry);
    this.#steps = this.#steps.map((step) => step.map(renamed));
    for (const { row } of own) {
      this.#rows.set(
        row,
        this.history(row).filter((entry) => entry.reviewer !== before),
      );
    }
    this.#write(own.map(renamed));
    if (this.failing) return;
    for (const { row } of own) localStorage.removeItem(`${this.#prefix}${row}:${before}`);
  }

  #own({ row, reviewer }) {
    return this.history(row).findLast((entry) => entry.reviewer === reviewer);
  }

  /** A change has to be later than what it replaces, even if the clock has been set back. */
  #stamped(entries) {
    const after = (entry) => Math.max(Date.now(), (this.#own(entry)?.time ?? 0) + 1);
    return entries.map((entry) => ({ ...entry, time: after(entry) }));
  }

  #take(entry) {
    if (entry.time <= (this.#own(entry)?.time ?? -1)) return false;
    this.#rows.set(entry.row, [...this.history(entry.row), entry]);
    return ++this.step;
  }

  #write(entries) {
    for (const entry of entries.filter((each) => this.#take(each))) {
      this.#unsaved.set(`${this.#prefix}${entry.row}:${entry.reviewer}`, entry);
      this.#exported = false;
    }
    // Earlier failures are tried again, as room may have been made since.
    try {
      for (const [key, entry] of this.#unsaved) {
        localStorage.setItem(key, JSON.stringify(entry));
        this.#unsaved.delete(key);
      }
      this.#storageFails = false;
    } catch {
      this.#storageFails = true;
    }
  }
}
