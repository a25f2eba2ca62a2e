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

/** `auditDone` is how many of the audit's first rows have been looked at. */
function offlineProgress(decided, auditDone) {
  const given = facts.offline;
  const is = (item, ...states) => states.includes(stateOf(item.history));
  const answered = decided.filter((e) => e.rank && lookedAt(e.history) && is(e, "keep", "relabel"));
  const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
  const audited = answered.filter((item) => item.audit <= auditDone);
  const wrong = (items) => items.filter((item) => is(item, "relabel")).length;
  const enough = audited.length >= Math.min(facts.fewestAudited, facts.scored);
  const measured =
    enough && audited.length > (given.audited ?? 0)
      ? auditedRate(wrong(audited), audited.length, auditDone)
      : { rate: given.noise_rate, interval: given.noise_rate_interval, audited: given.audited };

  const unseen = decided.filter((e) => is(e, "drop") || (is(e, "relabel") && !lookedAt(e.history)));
  const mended = wrong(answered) + sum(unseen, (item) => item.chance ?? 0);
  const expected = given.expected - sum([...answered, ...unseen], (item) => item.chance ?? 0);
  const left = (rate) => Math.max(rate * facts.scored - mended, 0);
  const remaining = Math.max(expected, measured.interval ? left(measured.rate) : 0);
  const [low, high] = measured.interval?.map(left) ?? [];
  const span = [Math.min(low, remaining), Math.max(high, remaining)].map(Math.round);
  const recent = answered
    .filter((item) => item.audit > auditDone)
    .sort((a, b) => standing(a.history)[0].time - standing(b.history)[0].time)
    .slice(-facts.recentRows);
  return {
    ...measured,
    auditDone,
    remaining: Math.round(remaining),
    remainingSpan: measured.interval && span,
    recent: { checked: recent.length, wrong: wrong(recent) },
  };
}
