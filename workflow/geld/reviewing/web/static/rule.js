// What stands for a row, given all that was said of it. This is the page's copy of
// decisions/records.py, which explains each function. One test holds both to the same histories.

const DECISIONS = ["keep", "relabel", "drop", "unsure"];

/** Orders by the first of the keys that differs. */
function byKeys(keysOf) {
  return (one, other) => {
    const [ours, theirs] = [keysOf(one), keysOf(other)];
    const at = ours.findIndex((key, place) => key !== theirs[place]);
    if (at < 0) return 0;
    return ours[at] < theirs[at] ? -1 : 1;
  };
}

function sameAnswer(one, other) {
  return one.decision === other.decision && one.label === other.label;
}

function sameEntry(one, other) {
  const parts = (entry) => [entry.reviewer, entry.time, entry.inGroup, entry.overrules];
  return sameAnswer(one, other) && JSON.stringify(parts(one)) === JSON.stringify(parts(other));
}

/** Each reviewer's newest entry. */
function latest(history) {
  const newest = new Map();
  for (const { reviewer, time } of history) {
    newest.set(reviewer, Math.max(time, newest.get(reviewer) ?? time));
  }
  return history.filter((entry) => entry.time === newest.get(entry.reviewer));
}

function overrules(one, other) {
  return (
    other.time < one.time &&
    one.overrules.some(([name, time]) => name === other.reviewer && other.time <= time)
  );
}

/** Each reviewer's newest answer, unless another's newest entry has overruled it. */
function inForce(history) {
  const current = latest(history);
  return current.filter((each) => each.decision && !current.some((e) => overrules(e, each)));
}

/** The different answers, the oldest first. More than one is a conflict. */
function standing(history) {
  const said = inForce(history);
  const firm = said.filter((entry) => entry.decision !== "unsure");
  const ordered = (firm.length ? firm : said).sort(byKeys((e) => [!e.inGroup, e.time, e.reviewer]));
  return ordered
    .filter((entry, at) => ordered.findLastIndex((other) => sameAnswer(other, entry)) === at)
    .sort(byKeys((e) => [e.time, e.reviewer, e.decision, e.label]));
}

function stateOf(history) {
  const answers = standing(history);
  return answers.length > 1 ? "conflict" : (answers[0]?.decision ?? "open");
}

/** Whether somebody has answered for this row by itself, and not only with its group. */
function lookedAt(history) {
  return standing(history).some((entry) => !entry.inGroup);
}

function ownLatest(history, reviewer) {
  const own = history.filter((entry) => entry.reviewer === reviewer);
  return own.sort(byKeys((e) => [e.time, e.decision, e.label])).at(-1);
}

/** What an answer must overrule to settle the row's conflict. */
function otherSides(history, reviewer, answer) {
  if (stateOf(history) !== "conflict" || ["", "unsure"].includes(answer.decision)) return [];
  return latest(history)
    .filter((entry) => entry.reviewer !== reviewer && entry.decision && !sameAnswer(entry, answer))
    .map((entry) => [entry.reviewer, entry.time]);
}

function stamped(history, entry, now) {
  return { ...entry, time: Math.max(now, ...history.map((e) => e.time + 1)), carried: false };
}

function revised(history, entry) {
  const own = ownLatest(history, entry.reviewer);
  if (!own) return entry;
  const inherits = !entry.overrules.length && !["", "unsure"].includes(entry.decision);
  const secondLook = entry.secondLook || own.secondLook;
  return { ...entry, overrules: inherits ? own.overrules : entry.overrules, secondLook };
}

function cleared(entry) {
  const blank = { decision: "", label: "", inGroup: false, overrules: [], secondLook: "" };
  return { ...entry, ...blank, carried: false };
}

function takenBack(history, made) {
  const own = ownLatest(history, made.reviewer);
  if (!own || !sameAnswer(own, made)) return null;
  const earlier = history.filter((entry) => entry.time < made.time);
  return ownLatest(earlier, made.reviewer) ?? cleared(made);
}

function renamed(history, before, reviewer) {
  const answer = ownLatest(inForce(history), before);
  if (!answer) return [];
  const clearing = { ...cleared(answer), time: answer.time + 1 };
  const own = ownLatest(history, reviewer);
  if (own?.decision && own.time > answer.time) return [clearing];
  const time = Math.max(answer.time, own?.time ?? 0) + 1;
  return [{ ...answer, reviewer, time, carried: false }, clearing];
}

function isOutdated(history, entry) {
  const own = ownLatest(history, entry.reviewer);
  return Boolean(own) && own.time > entry.time && !sameAnswer(own, entry);
}
