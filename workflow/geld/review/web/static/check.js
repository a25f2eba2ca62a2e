// The loop: batches of the audit, then of the likeliest errors, each ending with what is known.

const BATCH = 20;

const check = {
  deck: new Deck($("#batch"), { onEnd: () => check.deck.finish($("#next")) }),
  /** How many of the audit's first rows to get through before the likeliest errors. */
  target: 0,
  auditing: true,
  learnt: null,

  async open(address) {
    this.target = Number(address.get("audit") ?? auditSize());
    await this.nextBatch();
  },

  async nextBatch() {
    const left = this.target - review.status.auditDone;
    const page = (view, count) =>
      review.call("page", { query: { view }, stamp: newStamp(), start: 0, count });
    const audit = left > 0 ? (await page("audit", Math.min(left, BATCH))).items : [];
    const items = audit.length ? audit : (await page("queue", BATCH)).items;
    this.auditing = audit.length > 0;
    this.deck.show(items.map((item) => ({ ...item, blind: this.auditing })));
    this.update();
    scrollTo(0, 0);
    this.deck.moveTo(0);
  },

  get undone() {
    const done = (item) => (item.blind ? lookedAt(item.history) : stateOf(item.history) !== "open");
    return this.deck.items.filter((item) => !done(item));
  },

  update() {
    const { status } = review;
    const undone = this.undone.length;
    if (this.deck.items.length && !undone && this.learnt !== status.step) {
      this.learnt = status.step;
      review.learn();
    }
    showStage(this.auditing, this.target, status);
    const states = this.deck.items
      .filter((e) => lookedAt(e.history))
      .map((e) => stateOf(e.history));
    const count = (name) => states.filter((state) => state === name).length;
    const batch = { wrong: count("relabel"), checked: count("relabel") + count("keep") };
    fill($("#progress"), progressTiles(status, this.auditing ? batch : status.recent));
    $("#checkpoint").classList.toggle("learning", status.learning);
    const toAudit = this.target - status.auditDone;
    const auditLeft = toAudit > 0 ? `${counted(toAudit, "row")} to go.` : "The audit is done.";
    const advice = this.auditing ? auditLeft : stoppingAdvice(status);
    $("#verdict").textContent = status.learning ? "Learning from your answers…" : advice;
    const next = this.auditing && toAudit <= 0 ? "On to the likeliest errors" : "Next rows";
    $("#next").textContent = undone ? `${counted(undone, "row")} still to decide` : next;
    $("#next").hidden = !this.deck.items.length;
  },

  /** The audit allows no gaps, and the queue would only offer a skipped row again. */
  async proceed() {
    await review.learn();
    const [first] = this.undone;
    if (first) return this.deck.moveTo(this.deck.items.indexOf(first));
    // A fit on a large input takes longer than anyone should wait. The next batch gains from it.
    const patience = Date.now() + 2000;
    while (review.status.learning && Date.now() < patience) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return this.nextBatch();
  },
};

function showStage(auditing, target, { auditDone }) {
  const done = `${thousands(Math.min(auditDone, target))} of ${thousands(target)}`;
  const finished = !check.deck.items.length;
  $("#stage").textContent = auditing
    ? `Step 1: the audit, ${done}`
    : "Step 2: the likeliest errors";
  $("#task").textContent = auditing
    ? "Is each label right? These rows are chosen at random, and the models' opinion is hidden, " +
      "so your answers measure how many labels are wrong."
    : finished
      ? "Every row here has a decision."
      : "Keep each label, or correct it. Press a row to see it in full, beside rows like it.";
  const more = auditSize(Math.floor(auditDone / facts.auditRound) + 1);
  const link = $("#other-stage");
  link.hidden = !auditing && more <= auditDone;
  link.href = `#check?audit=${auditing ? 0 : more}`;
  const audit = auditDone
    ? `Audit ${counted(more - auditDone, "more row")}, for a narrower interval`
    : "Do the audit, to learn how many labels are wrong";
  link.textContent = auditing ? "Skip to the likeliest errors" : audit;
}

// The cards and the status come in either order, and the checkpoint needs both.
review.addEventListener("shown", () => Deck.active === check.deck && check.update());

onPress($("#next"), async () => {
  if (check.proceeding) return;
  check.proceeding = true;
  await check.proceed().catch(() => {});
  check.proceeding = false;
});
