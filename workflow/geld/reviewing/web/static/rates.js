// How far a review has come in an offline copy, which has no model to fit again.

/** Wilson's interval. Rows without an answer may be all right or all wrong. */
function auditedRate(wrong, answered, asked) {
  const [rate, z2] = [wrong / answered, 1.96 ** 2 / answered];
  const centre = (rate + z2 / 2) / (1 + z2);
  const half = Math.sqrt(z2 * rate * (1 - rate) + z2 ** 2 / 4) / (1 + z2);
  const share = answered / asked;
  const interval = [Math.max(centre - half, 0) * share, (centre + half) * share + 1 - share];
  return { rate, interval, audited: answered };
}

function isIn(item, ...states) {
  return states.includes(stateOf(item.history));
}

function countWrong(items) {
  return items.filter((item) => isIn(item, "relabel")).length;
}

/** The wrong labels that remain if only the decisions are applied. It takes an audit. */
function errorsLeft(decided, answered, { rate, interval }, bestLabels) {
  if (!interval) return { remaining: null, remainingSpan: null };
  const chances = (items) => items.reduce((total, item) => total + (item.chance ?? 0), 0);
  const unseen = decided.filter(
    (item) => isIn(item, "drop") || (isIn(item, "relabel") && !lookedAt(item.history)),
  );
  const mended = countWrong(answered) + chances(unseen);
  const left = (share) => Math.max(share * facts.scored - mended, 0);
  const remaining =
    bestLabels?.errors_left_without ??
    Math.max(facts.offline.expected - chances([...answered, ...unseen]), left(rate));
  const [low, high] = interval.map(left);
  const span = [Math.min(low, remaining), Math.max(high, remaining)];
  return { remaining: Math.round(remaining), remainingSpan: span.map(Math.round) };
}

/** `seen` says for each row of the audit, in its order, whether it has been looked at. */
function offlineProgress(decided, seen, bestLabels) {
  const given = facts.offline;
  const done = seen.includes(false) ? seen.indexOf(false) : seen.length;
  const asked = Math.max(Math.ceil(done / facts.auditRound), 1) * facts.auditRound;
  const lookedInto = decided.filter((item) => item.rank && lookedAt(item.history));
  const answered = lookedInto.filter((item) => isIn(item, "keep", "relabel"));
  const audited = answered.filter((item) => item.audit <= done);
  const enough = audited.length >= Math.min(facts.fewestAudited, facts.scored);
  const measured =
    enough && audited.length > given.audited && !given.isCorrected
      ? auditedRate(countWrong(audited), audited.length, done)
      : { rate: given.noise_rate, interval: given.noise_rate_interval, audited: given.audited };
  const newest = (item) => standing(item.history).at(-1);
  const recent = answered
    .filter((item) => item.audit > done && !newest(item).carried)
    .sort(byKeys((item) => [newest(item).time]))
    .slice(-facts.recentRows);
  const rounds = Math.min(Math.ceil(seen.length / facts.auditRound), facts.mostAuditRounds);
  const leftIn = (round) => seen.slice(0, (round + 1) * facts.auditRound).filter((e) => !e).length;
  const inAudit = (items) => items.filter((item) => item.audit <= asked).length;
  return {
    ...measured,
    ...errorsLeft(decided, answered, measured, bestLabels),
    auditAsked: asked,
    auditLeft: Array.from({ length: rounds }, (_, round) => leftIn(round)),
    auditUnanswered: inAudit(lookedInto) - inAudit(answered),
    recent: { checked: recent.length, wrong: countWrong(recent) },
  };
}
