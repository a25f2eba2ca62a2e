// The rows and images of an offline copy, some of which lie in files beside it.

/** Which rows each list has. */
const IN_VIEW = {
  all: () => true,
  audit: (item) => item.rank,
  queue: (item) => item.rank,
  hardest: (item) => item.rank,
  flagged: (item) => item.flagged,
  hard: (item) => item.hard && !item.flagged,
  copies: (item) => "copies" in item,
  unscored: (item) => !item.rank,
  outliers: (item) => item.outlier,
  undervoted: (item) => item.voteOrder,
  offered: (item) => item.suggested && !item.rank,
  leaked: (item) => item.leaked,
  unchecked_changes: (item) => item.unchecked_changes,
  new: (item) => item.new,
  relabelled: (item) => item.relabelled,
  newly_flagged: (item) => item.newly_flagged,
};

class Held {
  #items = new Map(facts.offline.items.map((item) => [item.row, item]));
  #images = new Map(facts.offline.images);
  #parts = new Map();
  #arrived = new Map();
  #texts = new Map();
  /** Whether a file was missing, or was of another report. */
  incomplete = false;

  constructor() {
    window.geldPart = ([run, name, values]) => run === facts.run && this.#arrived.set(name, values);
    const names = Array.from({ length: facts.offline.parts - 1 }, (_, at) => `rows-${at + 1}`);
    this.ready = Promise.all(names.map((name) => this.#fetch(name))).then((parts) => {
      for (const item of parts.flat()) this.#items.set(item.row, item);
    });
  }

  get(row) {
    return this.#items.get(row);
  }

  all() {
    return [...this.#items.values()];
  }

  async image(row) {
    const part = this.get(row)?.part;
    if (part && !this.#parts.has(part)) this.#parts.set(part, this.#fetch(`images-${part}`));
    return (part ? new Map(await this.#parts.get(part)) : this.#images).get(row);
  }

  /** The rows of a list, in the order that the server gives them. */
  inView(view) {
    if (view === "again") return facts.offline.askedTwice.flatMap((row) => this.get(row) ?? []);
    const items = this.all().filter(IN_VIEW[view]);
    const mixed = view === "copies" && this.mixedSets();
    const likeliest = (item) => [item.rank ? -item.chance : 1, item.rank ?? 0];
    const orders = {
      audit: (item) => [item.audit],
      hardest: (item) => [item.rank],
      hard: (item) => [item.rank],
      copies: (item) => [!mixed.has(item.copies), item.copies, item.row],
      outliers: (item) => [-item.outlierScore],
      undervoted: (item) => [item.voteOrder],
      offered: (item) => [item.row],
      leaked: (item) => [item.row],
      unchecked_changes: (item) => [item.bestChance, item.row],
    };
    items.sort(byKeys(orders[view] ?? likeliest));
    // The audit ends at the first of its rows that this copy does not hold.
    return view === "audit" ? items.filter((item, at) => item.audit === at + 1) : items;
  }

  /** The sets of copies whose labels differ. */
  mixedSets() {
    const copies = this.all().filter(IN_VIEW.copies);
    const labels = new Map(copies.map((item) => [item.copies, item.label]));
    const odd = copies.filter((item) => item.label !== labels.get(item.copies));
    return new Set(odd.map((item) => item.copies));
  }

  holds(item, words) {
    if (!this.#texts.has(item)) {
      const texts = [item.id, item.label, item.note, ...item.cells, ...(item.votes?.flat() ?? [])];
      this.#texts.set(item, texts.join("\x1f").toLowerCase());
    }
    return this.#texts.get(item).includes(words.toLowerCase());
  }

  async #fetch(name) {
    const src = `${facts.offline.folder}/${name}.js`;
    await new Promise((done) => {
      document.head.append(make("script", { src, onload: done, onerror: done }));
    });
    this.incomplete ||= !this.#arrived.has(name);
    return this.#arrived.get(name) ?? [];
  }
}
