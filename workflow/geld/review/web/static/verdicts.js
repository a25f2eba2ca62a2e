// What stands for a row, given all that was said of it. The rules are those of `geld apply`.

const DECISIONS = ["keep", "relabel", "drop", "unsure"];

/** Each reviewer's newest entry. */
function latest(history) {
  const newest = new Map();
  for (const { reviewer, time } of history) {
    newest.set(reviewer, Math.max(time, newest.get(reviewer) ?? time));
  }
  return history.filter((entry) => entry.time === newest.get(entry.reviewer));
}

function sameAnswer(one, other) {
  return one.decision === other.decision && one.label === other.label;
}

/** The different answers. More than one is a conflict. */
function standing(history) {
  const said = latest(history).filter((entry) => entry.decision);
  const firm = said.filter((entry) => entry.decision !== "unsure");
  const ordered = (firm.length ? firm : said).sort(
    (a, b) => a.inGroup - b.inGroup || b.time - a.time,
  );
  return ordered.filter((entry, at) => ordered.findIndex((e) => sameAnswer(e, entry)) === at);
}

function stateOf(history) {
  const answers = standing(history);
  return answers.length > 1 ? "conflict" : (answers[0]?.decision ?? "open");
}

function lookedAt(history) {
  return standing(history).some((entry) => !entry.inGroup);
}

/** The reviewers whose answers give way to one that is made in sight of them. */
function overruled(history, answer) {
  if (answer.decision === "unsure") return [];
  const others = latest(history).filter((entry) => entry.decision && !sameAnswer(entry, answer));
  return [...new Set(others.map((entry) => entry.reviewer))];
}
