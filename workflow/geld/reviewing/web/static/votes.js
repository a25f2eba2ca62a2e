// Who voted for what, where a label rests on several people's votes.

const MOST_VOTERS = { small: 6, large: Infinity };

/** A line for each class that got a vote, the most first. */
function votesOf({ votes }, size) {
  const voters = new Map();
  for (const [name, vote] of votes) voters.set(vote, [...(voters.get(vote) ?? []), name]);
  const line = ([vote, names]) => {
    const shown = names.slice(0, MOST_VOTERS[size]).flatMap((name) => [", ", named(name)]);
    const more = names.length > MOST_VOTERS[size] && " …";
    const who = make("span.caption", {}, shown.slice(1), more);
    return make("li", {}, `${names.length} × `, named(vote), " ", who);
  };
  const lines = [...voters].sort((a, b) => b[1].length - a[1].length).map(line);
  return make("ul.votes", { ariaLabel: "Votes" }, lines);
}

function annotatorLine({ name, votes, accuracy, confusions }) {
  const habit = (each) =>
    make("p", {}, named(each.voted), " for ", named(each.true), ` (${thousands(each.count)})`);
  return make(
    "tr",
    {},
    make("td", {}, named(name)),
    make("td", {}, confusions.map(habit)),
    make("td.number", {}, thousands(votes)),
    make("td.number", {}, percent(accuracy)),
  );
}
