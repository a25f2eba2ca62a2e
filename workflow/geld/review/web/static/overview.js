// The first screen: what was found, what to do next, samples, and the groups.

const overview = {
  deck: new Deck($("#samples")),
  edition: null,

  async open() {
    review.learn();
    this.edition = null;
    await this.update();
  },

  async update() {
    const { status } = review;
    showFindings(status);
    showWarnings([...status.notices, ...status.warnings].filter((text) => text !== facts.caution));
    if (this.edition === status.edition) return;
    this.edition = status.edition;
    const [groups] = await Promise.all([review.call("groups"), this.showSamples()]);
    showGroups(groups);
    if ($("#details").open) loadDetails();
  },

  /** None of them is a row that the audit is about to ask for, which must be judged unprompted. */
  async showSamples() {
    const page = async (view, count) =>
      (await review.call("page", { query: { view }, stamp: newStamp(), start: 0, count })).items;
    const toAudit = Math.max(auditSize() - review.status.auditDone, 0);
    const [queue, audit] = await Promise.all([page("queue", 30), page("audit", toAudit)]);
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

function showFindings(status) {
  if (!facts.scored) return showUnscored();
  const { flagged, openFlagged, auditDone } = status;
  $("#headline").textContent = flagged
    ? `${thousands(flagged)} of ${counted(facts.scored, "label")} ${flagged === 1 ? "looks" : "look"} wrong`
    : "No label stands out enough to flag";
  const mended = status.tally.relabel
    ? ` You have corrected ${thousands(status.tally.relabel)}.`
    : "";
  $("#finding").textContent = rateInWords(status) + mended;
  const auditing = auditDone < auditSize();
  $("#advice").textContent = auditing
    ? `Check ${counted(auditSize() - auditDone, "random row")} to measure how many labels are really ` +
      "wrong. Then go through the likeliest errors."
    : stoppingAdvice(status);
  const begin = auditDone ? "Go on with the audit" : "Start checking";
  $("#begin").textContent = auditing ? begin : "Check the likeliest errors";
  $("#all-flagged").hidden = !openFlagged;
}

function showWarnings(warnings) {
  const box = $("#warnings");
  box.hidden = !warnings.length;
  box.classList.toggle("single", warnings.length === 1);
  const more = warnings.length > 1 ? ` (and ${warnings.length - 1} more)` : "";
  $("summary", box).textContent = (warnings[0] ?? "") + more;
  fill(
    $("ul", box),
    warnings.slice(1).map((text) => make("li", {}, text)),
  );
}

/** This is the server's own template, in which all of the user's text is escaped. */
async function loadDetails() {
  if (!facts.offline) $("#details > div").innerHTML = await review.source.details();
}

$("#details").addEventListener("toggle", () => $("#details").open && loadDetails());
