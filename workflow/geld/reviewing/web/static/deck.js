// A list of cards with a cursor. A card stays in its place when it is decided, whatever the filter.

class Deck {
  /** The deck of the view that is shown. */
  static active = null;
  items = [];
  at = 0;
  /** Whether the last card has just been decided, and the focus has gone beyond it. */
  finished = false;
  #list;
  #onEnd;
  #settles;

  /**
   * `onEnd` is called when the keyboard has decided the last card. Where `settles` is set, any
   * answer to a card that shows a conflict settles it. Elsewhere only its own buttons do.
   */
  constructor(list, { onEnd = () => {}, settles = false } = {}) {
    this.#list = list;
    this.#onEnd = onEnd;
    this.#settles = settles;
    list.classList.add(facts.images ? "gallery" : "rows");
    review.addEventListener("status", ({ detail: before }) => {
      if (Deck.active === this && before?.step !== review.status.step) this.#reload();
    });
    review.addEventListener("named", () => this.items.forEach((item) => this.#update(item)));
  }

  get item() {
    return this.items[this.at];
  }

  get cards() {
    return [...this.#list.children];
  }

  show(items) {
    this.items = items;
    fill(
      this.#list,
      items.map((item, at) => this.#card(item, at)),
    );
    this.#point(0);
    this.#explain(items.filter((item) => "chance" in item));
  }

  /** Puts a row that is not among the cards before them all, under the cursor. */
  bringBack(item) {
    this.show([item, ...this.items]);
    this.moveTo(0);
    review.dispatchEvent(new Event("shown"));
  }

  moveTo(at) {
    if (!this.items[at]) return;
    this.#point(at);
    if ($("#enlarged").open) return enlarge(this);
    this.cards[at].focus({ preventScroll: true });
    const tall = this.cards[at].offsetHeight > innerHeight - 150;
    this.cards[at].scrollIntoView({ block: tall ? "start" : "nearest" });
  }

  /** Up or down a row of cards. */
  moveRows(step) {
    const columns = this.cards.filter((card) => card.offsetTop === this.cards[0].offsetTop).length;
    this.moveTo(this.at + step * ($("#enlarged").open ? 1 : columns));
  }

  /** Brings the cursor onto a card that can be seen, and says whether there is one. */
  followView() {
    if ($("#enlarged").open) return true;
    const [top, bottom] = [$("#top").getBoundingClientRect().bottom, innerHeight];
    const seen = (card) => {
      const box = card.getBoundingClientRect();
      const part = Math.min(box.bottom, bottom) - Math.max(box.top, top);
      return part >= 0.6 * Math.min(box.height, bottom - top);
    };
    const { cards } = this;
    if (cards[this.at] && seen(cards[this.at])) return true;
    const at = cards.findIndex(seen);
    if (at < 0) return false;
    const focused = this.#list.contains(document.activeElement);
    if (!this.finished) this.#point(at);
    if (focused) cards[this.at].focus({ preventScroll: true });
    return true;
  }

  /** Decides the card under the cursor. Only the keyboard and the enlarged row move on. */
  async act(action, label, options = {}) {
    const { item, at } = this;
    const { advance = $("#enlarged").open, typed, added = false } = options;
    // Only the conflict that was on the screen is settled, and none that arrives meanwhile.
    const seen = (options.settles ?? this.#settles) ? item.history : [];
    if (!review.reviewer && !(await review.introduce())) return;
    if (action === "toggle") return editor.toggle(this, label);
    if (action === "only") return keepOnly(item);
    // A second look hides the first answer, which must not be cleared unseen.
    if (action === "clear" && item.first && !shownHistory(item).length) return;
    let answer = { decision: action === "clear" ? "" : action, label: label ?? "", added };
    if (
      action === "relabel" &&
      !options.exactly &&
      [undefined, "", item.suggested].includes(label)
    ) {
      answer.label = suggestionOf(item) ? editor.accepted(item) : (label ?? "");
    }
    if (action === "other" || (action === "relabel" && !answer.label)) {
      const chosen = await editor.choose({ title: `Its true ${editor.noun}`, item, typed });
      if (!chosen) return;
      answer = { decision: "relabel", ...chosen };
    }
    if (answer.label && answer.label === item.label) answer = { decision: "keep", label: "" };
    if (item.first && answer.decision) {
      answer.second_look = sameAnswer(answer, item.first) ? "same" : "changed";
    }
    this.#save(item, { ...answer, overrules: otherSides(seen, review.reviewer, answer) });
    if (action === "clear") return;
    if (advance && at + 1 < this.items.length) return this.moveTo(at + 1);
    if (advance) this.#onEnd();
  }

  /** Leaves the cards, so that further keys change none until the cursor is moved again. */
  finish(next) {
    this.finished = true;
    this.cards[this.at]?.classList.remove("current");
    $("#enlarged").close();
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
  }

  async #save(item, answer) {
    item.saving = (item.saving ?? 0) + 1;
    item.draft = answer.label;
    this.#update(item);
    const history = await review.write("decide", { answer: { ...answer, row: item.row } });
    item.saving -= 1;
    item.history = history ?? item.history;
    this.#update(item);
    review.dispatchEvent(new Event("shown"));
    if (history) announce(`${item.id}: ${outcomeInWords(history, answer)}`);
  }

  #update(item) {
    for (const within of [this.#list, $("#whole")]) {
      const card = $(`.card[data-row="${item.row}"]`, within);
      if (card) showDecision(card, item);
    }
  }

  /** Takes in what other reviewers, other tabs and undoing have changed. */
  async #reload() {
    const [{ items }, rows] = [this, this.items.map((item) => item.row)];
    const before = items.map((item) => item.history);
    const histories = await review.call("histories", { rows }).catch(() => null);
    for (const [at, item] of histories ? items.entries() : []) {
      // An answer that was slow to come must not hide a decision that has been saved since.
      if (item.history === before[at]) item.history = histories[item.row];
      this.#update(item);
    }
    review.dispatchEvent(new Event("shown"));
  }

  async #explain(items) {
    const rows = items.map((item) => item.row);
    const near = rows.length ? await review.call("neighbours", { rows }).catch(() => ({})) : {};
    for (const item of items) this.#update(Object.assign(item, { near: near[item.row] }));
  }

  #card(item, at) {
    const card = cardOf("li", item, "small", (...request) => {
      this.#point(at);
      this.act(...request);
    });
    card.addEventListener("focusin", () => this.#point(at));
    card.addEventListener("click", (event) => {
      if (event.target.closest(".decide, a") || String(getSelection())) return;
      this.#point(at);
      enlarge(this);
    });
    return card;
  }

  #point(at) {
    [this.at, this.finished] = [at, false];
    this.cards.forEach((card, place) => {
      card.classList.toggle("current", place === at);
      card.tabIndex = place === at ? 0 : -1;
    });
  }
}

async function keepOnly({ row }) {
  const dropped = await review.write("keep_only", { row });
  if (dropped !== undefined) announce(`Kept, and dropped ${counted(dropped, "other row")}`);
}

function outcomeInWords(history, answer) {
  if (stateOf(history) === "conflict") return "saved, and in conflict with another reviewer";
  const [other] = standing(history).filter((entry) => entry.reviewer !== review.reviewer);
  if (answer.decision || !other) return decisionInWords(answer);
  return `the decision of ${other.reviewer} stands. You can only clear your own`;
}

addEventListener("scroll", () => Deck.active?.followView(), { passive: true });
