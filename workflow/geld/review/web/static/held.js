// The rows and images of an offline copy, some of which lie in files beside it.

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
    const scored = this.all().filter((item) => item.rank);
    const likeliest = () => scored.sort((a, b) => b.chance - a.chance || a.rank - b.rank);
    const hardest = () => scored.sort((a, b) => a.rank - b.rank);
    const unscored = () => this.all().filter((item) => !item.rank);
    const where = (key) =>
      this.all()
        .filter((item) => item[key])
        .sort((a, b) => a.row - b.row);
    const views = {
      audit: () => scored.sort((a, b) => a.audit - b.audit).filter((e, at) => e.audit === at + 1),
      queue: likeliest,
      flagged: () => likeliest().filter((item) => item.flagged),
      all: () => [...likeliest(), ...unscored()],
      hardest,
      hard: () => hardest().filter((item) => item.hard && !item.flagged),
      copies: () => this.#copies(),
      unscored,
      outliers: () => where("outlier").sort((a, b) => b.strangeness - a.strangeness),
      undervoted: () => where("voteOrder").sort((a, b) => a.voteOrder - b.voteOrder),
      offered: () => where("suggested").filter((item) => !item.rank),
      leaked: () => where("leaked"),
    };
    return views[view]();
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

  #copies() {
    const copies = this.all().filter((item) => "copies" in item);
    const labels = new Map(copies.map((item) => [item.copies, item.label]));
    const odd = copies.filter((item) => item.label !== labels.get(item.copies));
    const mixed = new Set(odd.map((item) => item.copies));
    return copies.sort(
      (a, b) => mixed.has(b.copies) - mixed.has(a.copies) || a.copies - b.copies || a.row - b.row,
    );
  }
}
