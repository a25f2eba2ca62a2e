// The first screen's groups and lists, each of which opens its rows.

const LISTS = {
  unchecked_changes: ["unchecked change", "`geld apply --best-labels` would make these."],
  outliers: ["outlier", "Unlike the other rows. Rather drop than relabel them."],
  offered: ["suggested label", "For rows without a label that the models know."],
  leaked: ["copied row", "The reference has these too, so the models have seen them."],
};

/** How far a group has been decided, once somebody has begun. */
function doneOf({ count, open }, query) {
  if (open === count) return "";
  const href = browseAddress({ ...query, state: "open" });
  return open
    ? make("a.caption", { href }, `${thousands(open)} left`)
    : make("span.done", {}, "✓ done");
}

function showLists(views) {
  const panel = (view, title, words) =>
    views[view].count > 0 &&
    make(
      "li.panel",
      {},
      make(
        "p",
        {},
        make("a", { href: browseAddress({ view }) }, title),
        " ",
        doneOf(views[view], { view }),
      ),
      make("p.caption", {}, withCode(words)),
    );
  const panels = Object.entries(LISTS).map(([view, [noun, words]]) =>
    panel(view, counted(views[view].count, noun), words),
  );
  const closest = "Their two likeliest classes are closest.";
  panels.push(panel("undervoted", "Rows that most need another vote", closest));
  fill($("#lists"), panels).hidden = !panels.some(Boolean);
}

/** The parts of the data whose labels the rest contradicts, and classes that look like one. */
function showSlices(slices, merges) {
  const line = (text, ...links) => make("li", {}, make("bdi", {}, text), " ", links);
  const link = (query, text) => make("a", { href: browseAddress(query) }, text);
  const lines = [
    ...slices.map((each) => {
      const rows = link({ slice: each.slice }, `Open ${counted(each.count, "row")}`);
      return line(each.text, rows, " ", doneOf(each, { slice: each.slice }));
    }),
    ...merges.map(({ text, classes: [one, other] }) =>
      line(
        text,
        link({ given: one }, `Open “${one}”`),
        " ",
        link({ given: other }, `Open “${other}”`),
      ),
    ),
  ];
  fill($("#slices ul"), lines);
  $("#slices").hidden = !lines.length;
}

/** What this delivery of the input has that the last one did not. */
function showChanges(changes, views) {
  const part = (view, words) => {
    const text = `${thousands(changes[view])} ${words}`;
    return views[view]?.count ? make("a", { href: browseAddress({ view }) }, text) : text;
  };
  const kinds = {
    new: "new",
    gone: "gone",
    relabelled: "relabelled",
    newly_flagged: "newly flagged",
  };
  const parts = Object.entries(kinds)
    .filter(([view]) => changes?.[view])
    .flatMap(([view, words]) => [", ", part(view, words)]);
  fill($("#changes"), make("strong", {}, "Rows since the last run: "), parts.slice(1), ".");
  $("#changes").hidden = !parts.length;
}

function showGroups({ views, slices, merges, confusions, faults, annotators, classes, copies }) {
  const count = (number, query) => {
    const link = make("a", { href: browseAddress(query) }, thousands(number));
    return make("td.number", {}, number ? link : "0");
  };
  // The group's own count comes last, after any `others`.
  const line = (group, query, names, ...others) => {
    const cells = names.map((name) => make("td", {}, named(name)));
    const done = make("td.number", {}, doneOf(group, query));
    const row = make("tr", {}, cells, others, count(group.count, query), done);
    row.classList.toggle("finished", group.count > 0 && !group.open);
    row.onclick = (event) => event.target.closest("a") || $("a", row)?.click();
    return row;
  };
  const table = (name, groups, lineOf) => {
    $(name).hidden = !groups.length;
    fill($("tbody", $(name)), groups.map(lineOf));
  };
  table("#confusions", confusions, ({ given, suggested, ...group }) =>
    line(group, { view: "flagged", given, suggested }, [given, suggested]),
  );
  table("#faults", faults, ({ fault, ...group }) =>
    line(group, { view: "flagged", fault }, [fault]),
  );
  table("#annotators", annotators, annotatorLine);
  table("#classes", classes, ({ name: given, rows, ...group }) =>
    line(group, { view: "flagged", given }, [given], count(rows, { view: "all", given })),
  );
  table("#copies", copies, ({ set, disagree, ...group }) =>
    line(group, { view: "copies", copies: set }, [`Set ${set}`, disagree ? "differ" : "agree"]),
  );
  showLists(views);
  showSlices(slices, merges);
  showChanges(review.status.changes, views);
  const all = (link, view, noun) => {
    link.href = browseAddress({ view });
    link.textContent = `All ${counted(views[view].count, noun)}`;
  };
  all($("#copies > .caption a"), "copies", "row");
  all($("#all-flagged"), "flagged", "flagged row");
  const { count: total, open } = views.flagged;
  if (open < total) $("#all-flagged").append(`, ${thousands(open)} undecided`);
}
