// The offline copy's part in deciding and counting groups: session/answers.py and groups.py.

/** The entries that an answer for these undecided items makes, and the outliers it leaves out. */
function planFor(answer, items, representedSets, mixedSets) {
  const { decision, label, add = [], remove = [] } = answer;
  if (decision === "keep_one") {
    const agreeing = items.filter((item) => "copies" in item && !mixedSets.has(item.copies));
    const answers = agreeing.map((item) => {
      const own = { decision: representedSets.has(item.copies) ? "drop" : "keep" };
      representedSets.add(item.copies);
      return [item, own];
    });
    return { answers, outliers: 0 };
  }
  if (decision !== "relabel" || label) {
    return { answers: items.map((item) => [item, answer]), outliers: 0 };
  }
  if (add.length || remove.length) {
    const retagged = (item) => ({ decision, label: withTags(item.label, add, remove) });
    return { answers: items.map((item) => [item, retagged(item)]), outliers: 0 };
  }
  const suggested = items.filter((item) => item.suggested && !item.outlier);
  return {
    answers: suggested.map((item) => [item, { decision, label: item.suggested }]),
    outliers: items.filter((item) => item.outlier).length,
  };
}

/** The report's groups, with the decided items taken off each one's `open`. */
function groupsAfter(groups, decided) {
  const tally = new Map();
  const note = (...key) => tally.set(JSON.stringify(key), done(...key) + 1);
  const done = (...key) => tally.get(JSON.stringify(key)) ?? 0;
  for (const item of decided) {
    for (const view of Object.keys(groups.views)) if (IN_VIEW[view](item)) note("view", view);
    note("slice", item.slice);
    note("set", item.copies);
    if (!item.flagged) continue;
    note("confusion", item.label, item.suggested);
    for (const fault of item.faults ?? []) note("fault", fault);
    for (const name of editor.namesIn(item.label)) note("class", name);
  }
  const less = (group, ...key) => ({ ...group, open: Math.max(group.count - done(...key), 0) });
  const views = Object.entries(groups.views).map(([view, e]) => [view, less(e, "view", view)]);
  return {
    ...groups,
    views: Object.fromEntries(views),
    slices: groups.slices.map((each) => less(each, "slice", each.slice)),
    confusions: groups.confusions.map((e) => less(e, "confusion", e.given, e.suggested)),
    faults: groups.faults.map((each) => less(each, "fault", each.fault)),
    classes: groups.classes.map((each) => less(each, "class", each.name)),
    copies: groups.copies.map((each) => less(each, "set", each.set)),
  };
}
