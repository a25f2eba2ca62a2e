// The first screen's groups and lists, each of which opens its rows.

const LISTS = {
  outliers: ["outlier", "Unlike the other rows. Rather drop than relabel them."],
  offered: ["suggested label", "For rows without a label that the models know."],
  leaked: ["copied row", "The reference has these too, so the models have seen them."],
};

function showLists(views) {
  const tile = (view, title, words) =>
    views[view] > 0 &&
    make(
      "li.panel",
      {},
      make("a", { href: browseAddress({ view }) }, title),
      make("p.caption", {}, words),
    );
  const tiles = [
    ...Object.entries(LISTS).map(([view, [noun, words]]) =>
      tile(view, counted(views[view], noun), words),
    ),
    tile(
      "undervoted",
      "Rows that most need another vote",
      "Their two likeliest classes are closest.",
    ),
  ];
  fill($("#lists"), tiles).hidden = !tiles.some(Boolean);
}

function showGroups({ views, confusions, faults, annotators, classes, copies }) {
  const count = (number, query) => {
    const link = make("a", { href: browseAddress(query) }, thousands(number));
    return make("td.number", {}, number ? link : "0");
  };
  const line = (names, ...counts) => {
    const row = make(
      "tr",
      {},
      names.map((name) => make("td", {}, named(name))),
      counts,
    );
    row.onclick = (event) => event.target.closest("a") || $("a", row)?.click();
    return row;
  };
  const table = (name, rows) => {
    $(name).hidden = !rows.length;
    fill($("tbody", $(name)), rows);
  };
  table(
    "#confusions",
    confusions.map(({ given, suggested, count: rows }) =>
      line([given, suggested], count(rows, { view: "flagged", given, suggested })),
    ),
  );
  table(
    "#faults",
    faults.map(({ fault, count: rows }) => line([fault], count(rows, { view: "flagged", fault }))),
  );
  table("#annotators", annotators.map(annotatorLine));
  showLists(views);
  table(
    "#classes",
    classes
      .filter((each) => each.count)
      .slice(0, 1000)
      .map(({ name: given, count: rows, flagged }) =>
        line(
          [given],
          count(rows, { view: "all", given }),
          count(flagged, { view: "flagged", given }),
        ),
      ),
  );
  table(
    "#copies",
    copies.map(({ set, disagree, count: rows }) =>
      line(
        [`Set ${set}`, disagree ? "differ" : "agree"],
        count(rows, { view: "copies", copies: set }),
      ),
    ),
  );
  const all = (link, view, noun) => {
    link.href = browseAddress({ view });
    link.textContent = `All ${counted(views[view], noun)}`;
  };
  all($("#copies .caption a"), "copies", "row");
  all($("#all-flagged"), "flagged", "flagged row");
}
