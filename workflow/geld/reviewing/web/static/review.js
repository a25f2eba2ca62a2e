// The state that all views share, and the one way in which decisions are made.

class Review extends EventTarget {
  /** What the source last said of the progress. Each new one is announced as "status". */
  status = null;
  source = facts.offline ? new Offline() : new Served();
  /** The name under which decisions are made. It is empty until the person has given one. */
  reviewer = storedName().startsWith(UNNAMED) ? "" : storedName();
  #writes = Promise.resolve();
  #pending = 0;
  #asked = 0;
  #timer;
  /** Why the last change was not saved. The banner says so until another one is. */
  #failure = "";

  constructor() {
    super();
    addEventListener("beforeunload", (event) => this.#pending && event.preventDefault());
  }

  get classes() {
    return [...facts.classes, ...this.status.added];
  }

  call(name, values) {
    return this.source.call(name, values);
  }

  /** Runs actions in the order they were asked for. Resolves with undefined if one fails. */
  inTurn(action) {
    this.#pending += 1;
    this.#writes = this.#writes.then(action).catch((error) => announce(error.message));
    this.#writes.then(() => --this.#pending || this.refresh());
    return this.#writes;
  }

  /** Makes a change in the reviewer's name. Resolves with undefined if it was not saved. */
  write(name, values = {}) {
    const { reviewer } = this;
    return this.inTurn(async () => {
      try {
        const result = await this.call(name, { reviewer, ...values });
        this.#failure = "";
        return result;
      } catch (error) {
        this.#failure = `Your last change was not saved: ${error.message}`;
      } finally {
        alarm(this.source.trouble || this.#failure);
      }
    });
  }

  /** Asks for the reviewer's name, or for another one. Resolves with whether there is one now. */
  async introduce() {
    const given = await askForName(this.reviewer, this.status.reviewers);
    if (given) {
      const unnamed = facts.offline && !this.reviewer ? [UNNAMED, storedName() || UNNAMED] : [];
      await this.#become(given.name, given.corrected ? [this.reviewer] : unnamed);
    }
    return Boolean(this.reviewer);
  }

  /** Someone who typed "ann", and then loaded the export of "Ann", is that same person. */
  async matchSpelling() {
    const before = this.reviewer;
    const isAlike = ({ name }) => name !== before && folded(name) === folded(before);
    const alike = this.status.reviewers.find(isAlike);
    if (alike) await this.#become(alike.name, [before]);
  }

  /** Takes a name, and moves the decisions that this person made under earlier ones. */
  async #become(name, earlierNames) {
    this.reviewer = name;
    storeName(name);
    for (const before of new Set(earlierNames)) await this.write("rename", { before });
    await this.refresh();
    this.dispatchEvent(new Event("named"));
  }

  /** Has the estimate fitted again under all decisions so far. */
  async learn() {
    await this.inTurn(() => this.call("learn"));
    await this.refresh();
  }

  async undo() {
    const undone = this.reviewer && (await this.write("undo"));
    if (!undone) return;
    if (!undone.count) return announce("Nothing to undo");
    announce(`Undone: ${undone.count > 1 ? counted(undone.count, "row") : undone.id}`);
    this.dispatchEvent(new CustomEvent("undone", { detail: undone }));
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
    alarm(this.source.trouble || this.#failure);
    if (!status || (this.status && asked !== this.#asked)) return;
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    const before = this.status;
    this.status = status;
    this.dispatchEvent(new CustomEvent("status", { detail: before }));
  }
}

const review = new Review();
