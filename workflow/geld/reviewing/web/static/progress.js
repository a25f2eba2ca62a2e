// What is known of the wrong labels, in words. Without an audit it is never an all-clear.

function rateInWords({ rate, interval, audited, auditUnanswered }) {
  if (!interval) return "How many labels are wrong is not measured yet. That takes the audit.";
  const [low, high] = interval.map(percent);
  const gaps = auditUnanswered
    ? ` It is wider for the ${counted(auditUnanswered, "row")} that got no keep or relabel.`
    : "";
  return (
    `By the audit of ${counted(audited, "row")}, you would change ${percent(rate)} of the given ` +
    `labels (95% interval: ${low} to ${high}).${gaps}`
  );
}

function consistencyInWords({ consistency: { asked, changed }, interval }) {
  if (!asked) return "";
  const caveat = changed && interval ? " The interval does not allow for such slips." : "";
  const rows = counted(asked, "row");
  return `Of ${rows} asked twice, ${changed || "none"} got another answer.${caveat}`;
}

/** What `geld apply --best-labels` would do beyond the decisions. */
function bestLabelsInWords({ changed, share_right: right }) {
  const quality =
    right === null
      ? "How many of those changes are right takes an audit to tell."
      : `About ${Math.round(100 * right)}% of those changes should be right.`;
  return `It changes ${counted(changed, "label")} that nobody has checked. ${quality}`;
}

function tile(term, value, ...remark) {
  return make("div", {}, make("dt", {}, term), make("dd.value", {}, value), make("dd", {}, remark));
}

function progressTiles(status, recent) {
  const { rate, interval, remaining, remainingSpan, bestLabels, consistency } = status;
  const span = interval?.map(percent).join(" to ");
  const helps = interval && bestLabels?.changed > 0 && bestLabels.errors_left !== null;
  const changes = helps && browseAddress({ view: "unchecked_changes" });
  return [
    interval
      ? tile("Labels you would change", percent(rate), `of all given; 95% interval: ${span}`)
      : tile("Wrong labels", "not measured yet", `that takes ${facts.fewestAudited} audit answers`),
    interval &&
      tile(
        "Errors left if you stop now",
        `about ${roughly(remaining)}`,
        `with your decisions alone; by the interval, ${remainingSpan.map(roughly).join(" to ")}`,
      ),
    helps &&
      tile(
        "Left with --best-labels",
        `about ${roughly(bestLabels.errors_left)}`,
        "which makes ",
        make("a", { href: changes }, counted(bestLabels.changed, "unchecked change")),
      ),
    recent.checked > 0 &&
      tile("Recently wrong", `${recent.wrong} of ${recent.checked}`, "of the last rows checked"),
    consistency.asked > 0 &&
      tile(
        "Same answer twice",
        `${consistency.asked - consistency.changed} of ${consistency.asked}`,
        "of the audit's rows that were asked again",
      ),
  ];
}

/** Whether it pays to check more of the rows that teach most. */
function teachingAdvice({ bestLabels: { gain_per_100_checks: gain, more_checks_pay: pays } }) {
  if (gain === null) return "";
  const removed = gain < 1 ? "hardly any errors" : `about ${counted(gain, "error")}`;
  return pays
    ? `More checks still pay: the next 100 should remove ${removed}.`
    : `More checks have stopped paying: the next 100 should remove ${removed}, beyond what ` +
        "--best-labels corrects. This is a fair place to stop.";
}

/** Whether it pays to check more of the likeliest errors. */
function stoppingAdvice({ recent, interval, rate, openFlagged }) {
  const verb = openFlagged === 1 ? "is" : "are";
  const left = `${counted(openFlagged, "flagged row")} ${verb} undecided.`;
  if (recent.checked < facts.recentRows / 2) return left;
  const share = recent.wrong / recent.checked;
  if (share > 0.15 || (share > 2 * rate && share > 0.05)) {
    return `Errors are still turning up. ${left}`;
  }
  // Rows that were checked in another order say little about the flagged ones.
  if (openFlagged > facts.recentRows) return left;
  const rest = interval ? "" : " Only the audit can tell how many are left.";
  return `Few of the last rows were wrong, so this is a fair place to stop.${rest} ${left}`;
}

/** The order of `check_order` needs a model that is fitted again, and an audit to start from. */
function canTeach(status) {
  return Boolean(status.learns && status.bestLabels && status.interval);
}

function auditSize(rounds) {
  return Math.min(rounds * facts.auditRound, facts.scored);
}

function leftInAudit({ auditLeft }, rounds) {
  return auditLeft[Math.min(rounds, auditLeft.length) - 1] ?? 0;
}
