// The loop: batches of the audit, then of the rows that teach most or of the likeliest errors.
// Each batch ends with what is known.

const BATCH = 20;
const MOST_UNSURE_ROWS = 100;
const SECOND_LOOKS_A_BATCH = 3;
const LONGEST_WAIT_FOR_A_FIT = 4000;
const STAGES = {
  audit: {
    next: "Go on with the audit",
    task:
      "Is each label right? These rows are chosen at random, and the models' opinion is hidden, " +
      "so your answers measure how many labels are wrong.",
  },
  unsure: {
    title: "Step 1: the audit's unsure rows",
    task: "Answer those that you can. The others may stay unsure, which only widens the interval.",
  },
  teaching: {
    title: "Step 2: the rows that teach most",
    next: "On to the rows that teach most",
    task:
      "The models are least sure what these rows are. Each answer also corrects the " +
      "rows like it, which `geld apply --best-labels` then writes.",
  },
  queue: {
    title: "Step 2: the likeliest errors",
    next: "On to the likeliest errors",
    task: "Keep each label, or correct it. Press a row to see it in full, beside rows like it.",
  },
};

const check = {
  deck: new Deck($("#batch"), { onEnd: () => check.deck.finish($("#next")) }),
  /** How many rounds of the audit to get through first. */
  rounds: 1,
  /** Whether the reviewer wants the likeliest errors, even where other rows teach more. */
  byHand: false,
  stage: "audit",
  learnt: null,

  async open(address) {
    this.rounds = Math.ceil(Number(address.get("audit") ?? 1) / facts.auditRound) || 0;
    this.byHand = address.get("order") === "likeliest";
    $('nav a[href^="#check"]').href = this.byHand ? "#check?order=likeliest" : "#check";
    await (address.has("unsure") ? this.showUnsure() : this.nextBatch());
  },

  /** They are still the audit's rows, so the models' opinion stays hidden. */
  async showUnsure() {
    const items = await firstRows("audit", MOST_UNSURE_ROWS, { state: "unsure" });
    this.show(
      "unsure",
      items.map((item) => ({ ...item, blind: true })),
    );
  },

  /** The stage that the next batch belongs to. */
  get coming() {
    const { status } = review;
    if (leftInAudit(status, this.rounds) > 0) return "audit";
    return canTeach(status) && !this.byHand ? "teaching" : "queue";
  },

  async nextBatch() {
    if (this.coming !== "audit") await learnInTime();
    const stage = this.coming;
    const auditing = stage === "audit";
    const size = auditing ? Math.min(leftInAudit(review.status, this.rounds), BATCH) : BATCH;
    const items = (await firstRows(stage, size)).map((item) => ({ ...item, blind: auditing }));
    if (!auditing && items.length) {
      for (const [at, item] of (await secondLooks()).entries()) items.splice(5 + 6 * at, 0, item);
    }
    this.show(stage, items);
  },

  show(stage, items) {
    this.stage = stage;
    this.deck.show(items);
    this.update();
    scrollTo(0, 0);
    this.deck.moveTo(0);
  },

  get undone() {
    return this.deck.items.filter((item) => stateOf(shownHistory(item)) === "open");
  },

  update() {
    const { status } = review;
    const undone = this.undone.length;
    if (this.deck.items.length && !undone && this.learnt !== status.step) {
      this.learnt = status.step;
      review.learn();
    }
    showStage(status);
    const answered = this.deck.items.filter((item) => lookedAt(item.history));
    const checked = answered.filter((item) => isIn(item, "keep", "relabel")).length;
    const recent =
      this.stage === "audit" ? { wrong: countWrong(answered), checked } : status.recent;
    fill($("#progress"), progressTiles(status, recent));
    $("#checkpoint").classList.toggle("learning", status.learning);
    fill($("#verdict"), status.learning ? "Learning from your answers…" : this.advice(status));
    const next = this.coming === this.stage ? "Next rows" : STAGES[this.coming].next;
    $("#next").textContent = undone ? `${counted(undone, "row")} still to decide` : next;
    $("#next").hidden = !this.deck.items.length;
  },

  advice(status) {
    if (this.stage === "teaching" && canTeach(status)) return teachingAdvice(status);
    if (["teaching", "queue"].includes(this.stage)) return stoppingAdvice(status);
    const left = leftInAudit(status, this.rounds);
    return left ? `${counted(left, "row")} to go.` : auditOutcome(status);
  },

  /** The audit allows no gaps, and the other lists would only offer a skipped row again. */
  async proceed() {
    await review.learn();
    const [first] = this.undone;
    if (first) return this.deck.moveTo(this.deck.items.indexOf(first));
    if (this.stage === "unsure") history.replaceState(null, "", "#check");
    return this.nextBatch();
  },
};

async function firstRows(view, count, filters = {}) {
  const query = { view, ...filters };
  return (await review.call("page", { query, stamp: newStamp(), start: 0, count })).items;
}

/** A fit on a large input takes longer than anyone should wait. The next batch gains from it. */
async function learnInTime() {
  await review.learn();
  const patience = Date.now() + LONGEST_WAIT_FOR_A_FIT;
  while (review.status.learning && Date.now() < patience) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

/** Rows of the finished audit that this reviewer answered, to be asked again without a hint. */
async function secondLooks() {
  if (leftInAudit(review.status, 1)) return [];
  const again = (await firstRows("again", BATCH)).flatMap((item) => {
    const first = ownLatest(inForce(item.history), review.reviewer);
    const isFirm = first && !first.inGroup && ["keep", "relabel"].includes(first.decision);
    const isDue = isFirm && !first.carried && !latest(item.history).some((e) => e.secondLook);
    return isDue ? { ...item, blind: true, first } : [];
  });
  return again.slice(0, SECOND_LOOKS_A_BATCH);
}

/** Rows that were left unsure or dropped widen the interval, and too many leave none. */
function auditOutcome(status) {
  const { auditUnanswered: unanswered, interval, tally } = status;
  if (!unanswered) return "The audit is done.";
  const rows = `${counted(unanswered, "row")} got no keep or relabel`;
  const link = (href, text) => [" ", make("a", { href }, text)];
  const more = nextAuditRound(status);
  return [
    interval
      ? `The audit is done. ${rows}, and may be right or wrong, which widens the interval.`
      : `${rows}, which leaves too few answers for an interval.`,
    ...(tally.unsure ? link("#check?unsure", "Look at the unsure rows again.") : []),
    ...(more && !interval ? link(`#check?audit=${auditSize(more)}`, "Audit more rows.") : []),
  ];
}

/** The first round of the audit that has rows left, counted from 1, or 0. */
function nextAuditRound({ auditLeft }) {
  return auditLeft.findIndex((left) => left > 0) + 1;
}

function showStage(status) {
  const { stage, rounds, deck } = check;
  const done = auditSize(rounds) - leftInAudit(status, rounds);
  $("#stage").textContent =
    STAGES[stage].title ??
    `Step 1: the audit, ${thousands(done)} of ${thousands(auditSize(rounds))}`;
  fill($("#task"), withCode(deck.items.length ? STAGES[stage].task : "No such row is left."));
  const link = (id, shown, href, textContent) =>
    Object.assign($(id), { hidden: !shown, href, textContent });
  const more = nextAuditRound(status);
  const order = check.byHand ? "&order=likeliest" : "";
  if (stage === "audit") {
    link("#other-stage", true, `#check?audit=0${order}`, "Skip the audit for now");
  } else {
    const words = status.interval
      ? `Audit ${counted(leftInAudit(status, more), "more row")}, for a narrower interval`
      : "Do the audit, to learn how many labels are wrong";
    link("#other-stage", more, `#check?audit=${auditSize(more)}${order}`, words);
  }
  if (stage === "teaching") {
    const href = "#check?audit=0&order=likeliest";
    link(
      "#other-order",
      true,
      href,
      "Switch to the likeliest errors, to make every change by hand",
    );
  } else {
    const shown = stage === "queue" && check.byHand && canTeach(status);
    link("#other-order", shown, "#check?audit=0", "Switch to the rows that teach most");
  }
}

// The cards and the status come in either order, and the checkpoint needs both.
review.addEventListener("shown", () => Deck.active === check.deck && check.update());

onPress($("#next"), async () => {
  if (check.proceeding) return;
  check.proceeding = true;
  await check.proceed().catch(() => {});
  check.proceeding = false;
});
