// The state that all views share, and the one way in which decisions are made.

/** The browser's storage may be turned off, and these settings can do without it. */
function remembered(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return value;
  }
}

const UNNAMED = "unnamed reviewer ";

class Review extends EventTarget {
  /** What the source last said of the progress. Each new one is announced as "status". */
  status = null;
  #writes = Promise.resolve();
  #pending = 0;
  #asked = 0;
  #timer;

  constructor() {
    super();
    const unnamed = facts.reviewer ?? `${UNNAMED}${Math.random().toString(36).slice(2, 6)}`;
    this.reviewer = remembered("geld:reviewer") || remembered("geld:reviewer", unnamed);
    this.source = facts.offline ? new Offline(this.reviewer) : new Served();
    addEventListener("beforeunload", (event) => this.#pending && event.preventDefault());
  }

  get classes() {
    return [...facts.classes, ...this.status.added];
  }

  call(name, values) {
    return this.source.call(name, values);
  }

  /** Runs changes in the order they were made. Resolves with undefined if one is refused. */
  change(action) {
    this.#pending += 1;
    this.#writes = this.#writes.then(action).catch((error) => {
      announce(`Not saved: ${error.message}`);
    });
    this.#writes.then(() => --this.#pending || this.refresh());
    return this.#writes;
  }

  write(name, values = {}) {
    return this.change(() => this.call(name, { reviewer: this.reviewer, ...values }));
  }

  /** Someone who gives their name only when they export has still made all their decisions. */
  async rename(name) {
    const before = this.reviewer;
    this.reviewer = remembered("geld:reviewer", name);
    if (facts.offline && before.startsWith(UNNAMED) && name !== before) {
      await this.write("rename", { before });
    }
    await this.refresh();
  }

  /** Has the estimate fitted again under all decisions so far. */
  async learn() {
    await this.change(() => this.call("learn"));
    await this.refresh();
  }

  async undo() {
    const undone = await this.write("undo");
    if (!undone) return;
    announce(undone.count ? `Undone: ${counted(undone.count, "row")}` : "Nothing to undo");
    this.dispatchEvent(new CustomEvent("undone", { detail: undone.row }));
    if (undone.count > 1) this.learn();
  }

  /** Also keeps up with other tabs and reviewers. */
  async refresh() {
    clearTimeout(this.#timer);
    const asked = ++this.#asked;
    const status = await this.call("status", { reviewer: this.reviewer }).catch(() => null);
    if (asked === this.#asked) {
      this.#timer = setTimeout(() => this.refresh(), status?.learning ? 250 : 2000);
    }
    alarm(this.source.trouble);
    if (!status || (this.status && asked !== this.#asked)) return;
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    const before = this.status;
    this.status = status;
    this.dispatchEvent(new CustomEvent("status", { detail: before }));
  }
}

const review = new Review();
