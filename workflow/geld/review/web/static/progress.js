// What is known of the wrong labels, in words. Without an audit it is never an all-clear.

function rateInWords({ rate, interval, audited }) {
  if (interval) {
    const [low, high] = interval.map(percent);
    return (
      `By your audit of ${counted(audited, "row")}, ${percent(rate)} of the given labels are ` +
      `wrong (95% interval: ${low} to ${high}).`
    );
  }
  const least =
    rate >= 0.0005
      ? `By the estimate, at least ${percent(rate)} of the labels are wrong`
      : "That does not clear the labels";
  return `${least}. Errors that follow a pattern look like hard rows, so there may be many more.`;
}

function progressTiles({ rate, interval, remaining, remainingSpan }, recent) {
  const tile = (term, value, remark) =>
    make("div", {}, make("dt", {}, term), make("dd.value", {}, value), make("dd", {}, remark));
  const unbounded = `the audit gives an upper end from ${facts.fewestAudited} rows on`;
  const span = remainingSpan?.map(roughly).join(" to ");
  const unknown = !interval && remaining < 1;
  return [
    interval
      ? tile("Wrong labels", percent(rate), `95% interval: ${interval.map(percent).join(" to ")}`)
      : tile("Wrong labels", rate < 0.0005 ? "unknown" : `at least ${percent(rate)}`, unbounded),
    tile(
      "Errors that probably remain",
      unknown ? "unknown" : `${interval ? "about" : "at least"} ${roughly(remaining)}`,
      interval ? `by the interval, ${span}` : "there may be many more",
    ),
    recent.checked > 0 &&
      tile("Lately wrong", `${recent.wrong} of ${recent.checked}`, "of the last rows checked"),
  ];
}

/** Whether it pays to go on. */
function stoppingAdvice({ recent, interval, rate, openFlagged }) {
  const left = `${counted(openFlagged, "flagged row")} ${openFlagged === 1 ? "is" : "are"} undecided.`;
  if (recent.checked < facts.recentRows / 2) return left;
  const share = recent.wrong / recent.checked;
  if (share > 0.15 || (share > 2 * rate && share > 0.05))
    return `Errors are still turning up. ${left}`;
  const rest = interval ? "" : " Only the audit can tell how many are left.";
  return `Few of the last rows were wrong, so this is a fair place to stop.${rest} ${left}`;
}

/** How many of the audit's first rows the present round asks about. */
function askedInAudit(auditDone) {
  return auditSize(Math.max(Math.ceil(auditDone / facts.auditRound), 1));
}

function auditSize(rounds = 1) {
  return Math.min(rounds * facts.auditRound, facts.scored);
}
