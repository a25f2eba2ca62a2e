// The first screen: what was found, what to do next, samples, and the groups.

const overview = {
  deck: new Deck($("#samples")),
  edition: null,
  step: null,
  groups: null,

  async open() {
    review.learn();
    this.edition = null;
    await this.update();
  },

  async update() {
    const { status } = review;
    showFindings(status);
    showWarnings([...status.notices, ...status.warnings].filter((text) => text !== facts.caution));
    if (this.edition === status.edition && this.step === status.step) return;
    const isNewFit = this.edition !== status.edition;
    // A decision here outdates the figures above it. Its card stays, so that it can be changed.
    if (this.edition !== null && this.step !== status.step) review.learn();
    const isAtWork = this.edition !== null && this.deck.items.some((item) => item.history.length);
    [this.edition, this.step] = [status.edition, status.step];
    const [groups] = await Promise.all([
      review.call("groups"),
      isNewFit && !isAtWork && this.showSamples(),
    ]);
    // Drawing the same links again could swallow a click on one of them.
    if (JSON.stringify(groups) !== this.groups) showGroups(groups);
    this.groups = JSON.stringify(groups);
    if (isNewFit && $("#details").open) loadDetails();
  },

  /** None of them is a row that the audit is about to ask for, which must be judged unprompted. */
  async showSamples() {
    const toAudit = leftInAudit(review.status, 1);
    const [queue, audit] = await Promise.all([firstRows("queue", 30), firstRows("audit", toAudit)]);
    const unasked = queue.filter((item) => !audit.some((other) => other.row === item.row));
    this.deck.show((unasked.length ? unasked : queue).slice(0, facts.images ? 6 : 4));
    $("#likeliest").hidden = !queue.length;
  },
};

function showUnscored() {
  $("#headline").textContent = "No row has a label that the models can judge";
  $("#advice").textContent = "Go through the labels that they suggest. Accept or change each.";
  Object.assign($("#begin"), {
    textContent: "See the suggestions",
    href: browseAddress({ view: "offered" }),
  });
}

/** Before an audit the page claims no rate. It gives counts, each smaller than the one before. */
function showUnmeasured({ flagged, openFlagged, disputed, nearlyCertain }) {
  const are = (count) => (count === 1 ? "is" : "are");
  const still = openFlagged < flagged ? "still " : "";
  const none = flagged
    ? "Every flagged label has a decision"
    : "No label stands out enough to flag";
  $("#headline").textContent = openFlagged
    ? `${thousands(openFlagged)} of ${counted(facts.scored, "label")} ${are(openFlagged)} ` +
      `${still}worth a check`
    : none;
  const isCertain = nearlyCertain > 0 && nearlyCertain <= openFlagged;
  return [
    disputed > 0 && disputed >= flagged && `Held-out models dispute ${counted(disputed, "label")}.`,
    isCertain &&
      `Of the ${thousands(openFlagged)} to check, ${thousands(nearlyCertain)} ` +
        `${are(nearlyCertain)} nearly certain to be wrong.`,
  ];
}

/** After an audit the headline is what the reviewer most wants to know: how much is left. */
function showMeasured({ remaining, remainingSpan }) {
  $("#headline").textContent =
    remaining > 1
      ? `About ${roughly(remaining)} of ${counted(facts.scored, "label")} are still wrong`
      : "Few wrong labels are left, and perhaps none";
  return [`It could be anything from ${remainingSpan.map(roughly).join(" to ")}.`];
}

function showFindings(status) {
  if (!facts.scored) return showUnscored();
  const { interval, tally } = status;
  const lines = interval ? showMeasured(status) : showUnmeasured(status);
  const mended = tally.relabel > 0 && `You have corrected ${thousands(tally.relabel)}.`;
  lines.push(rateInWords(status), mended, consistencyInWords(status));
  $("#finding").textContent = lines.filter(Boolean).join(" ");
  showNextStep(status);
  $("#all-flagged").hidden = !status.openFlagged;
}

function showNextStep(status) {
  const left = leftInAudit(status, 1);
  const say = (advice, button) => {
    fill($("#advice"), advice);
    $("#begin").textContent = button;
  };
  if (left) {
    const rows = counted(left, "random row");
    const advice = status.interval
      ? `Check ${rows} to complete the audit.`
      : `Check ${rows} to measure how many labels are really wrong. Then correct them.`;
    say(advice, left < auditSize(1) ? "Go on with the audit" : "Start checking");
  } else if (canTeach(status)) {
    say(teachingAdvice(status), "Check the rows that teach most");
  } else {
    const isShort = !status.interval && status.auditUnanswered;
    say(isShort ? auditOutcome(status) : stoppingAdvice(status), "Check the likeliest errors");
  }
}

function showWarnings(warnings) {
  const box = $("#warnings");
  box.hidden = !warnings.length;
  box.classList.toggle("single", warnings.length === 1);
  const more = warnings.length > 1 ? ` (and ${warnings.length - 1} more)` : "";
  fill($("summary", box), withCode(warnings[0] ?? ""), more);
  fill(
    $("ul", box),
    warnings.slice(1).map((text) => make("li", {}, withCode(text))),
  );
}

/** This is the server's own template, in which all of the user's text is escaped. */
async function loadDetails() {
  if (!facts.offline) $("#details > div").innerHTML = await review.source.details();
}

$("#details").addEventListener("toggle", () => $("#details").open && loadDetails());
