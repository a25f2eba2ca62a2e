// Any list of rows, by filters that are kept in the page's address.

const PAGE = 48;
const VIEWS = {
  flagged: "Flagged",
  all: "All rows",
  hardest: "Hardest first",
  hard: "Hard, not flagged",
  outliers: "Outliers",
  undervoted: "Most need another vote",
  offered: "Suggested, not scored",
  leaked: "In the reference too",
  unchecked_changes: "Changed by --best-labels",
  new: "New since the last run",
  relabelled: "Relabelled since the last run",
  newly_flagged: "Newly flagged",
  copies: "Copies",
  unscored: "Not scored",
};
/** The other lists are offered only where they have rows. */
const USUAL_VIEWS = ["flagged", "all", "hardest", "hard", "copies", "unscored"];

function newStamp() {
  return Math.random().toString(36).slice(2);
}

function browseAddress(query) {
  const set = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return `#browse?${new URLSearchParams(set)}`;
}

function queryOf(address) {
  const query = { view: Object.hasOwn(VIEWS, address.get("view")) ? address.get("view") : "all" };
  for (const name of ["search", "given", "suggested", "fault", "state"])
    query[name] = address.get(name) ?? "";
  const number = (name) => (/^\d+$/.test(address.get(name)) ? Number(address.get(name)) : null);
  return { ...query, copies: number("copies"), slice: number("slice") };
}

const browse = {
  deck: new Deck($("#list"), {
    onEnd: () => $("#later").disabled || browse.deck.finish($("#later")),
    settles: true,
  }),
  query: null,
  /** Names the list as it was selected, which then keeps its rows and their order. */
  stamp: "",
  start: 0,
  step: 0,

  async open(address) {
    this.query = queryOf(address);
    // The browser's history keeps the stamp, so Back and Reload show the same rows again.
    this.stamp = history.state?.stamp ?? newStamp();
    history.replaceState({ stamp: this.stamp }, "");
    const start = PAGE * Math.max(Math.floor(Number(address.get("page"))) - 1 || 0, 0);
    const { query } = this;
    await Promise.all([this.turnTo(start), showTypical(query), showAbout(query), showFilters()]);
  },

  addressOf(start) {
    return browseAddress({ ...this.query, page: start ? start / PAGE + 1 : "" });
  },

  async turnTo(start) {
    const { query, stamp } = this;
    const page = await review.call("page", { query, stamp, start, count: PAGE });
    if (query !== this.query) return;
    if (start >= page.total && start > 0) {
      return this.turnTo(PAGE * Math.max(Math.ceil(page.total / PAGE) - 1, 0));
    }
    $('nav a[href^="#browse"]').href = this.addressOf(start);
    this.start = start;
    this.deck.show(page.items);
    showGroup(page, query);
    const end = start + page.items.length;
    $("#span").textContent =
      `${thousands(start + 1)} to ${thousands(end)} of ${thousands(page.total)}`;
    $(".pager").hidden = page.total <= PAGE;
    $("#earlier").disabled = start === 0;
    $("#later").disabled = end >= page.total;
  },

  async update() {
    const { query, stamp } = this;
    if (this.step === review.status.step) return;
    this.step = review.status.step;
    const page = await review.call("page", { query, stamp, start: 0, count: 0 });
    if (stamp === this.stamp) showGroup(page, query);
  },
};

let filtersEdition;

/** Their choices follow the estimate, and always hold what the address asks for. */
async function showFilters() {
  const form = $("#filters").elements;
  const options = (names) => [
    new Option("Any", ""),
    ...names.map((name) => new Option(name, name)),
  ];
  if (filtersEdition !== review.status.edition) {
    const { views, faults, slices } = await review.call("groups");
    filtersEdition = review.status.edition;
    const offered = Object.entries(VIEWS).filter(
      ([view]) => views[view].count || USUAL_VIEWS.includes(view),
    );
    fill(
      form.view,
      offered.map(([view, title]) => new Option(title, view)),
    );
    const lists = {
      given: facts.classes,
      suggested: facts.classes,
      fault: faults.map((each) => each.fault),
    };
    for (const [name, names] of Object.entries(lists)) {
      fill(form[name], options(names)).parentElement.hidden = !names.length;
    }
    const parts = slices.map((each) => new Option(each.name, each.slice));
    fill(form.slice, options([]), parts).parentElement.hidden = !parts.length;
  }
  for (const field of form) {
    const wanted = String(browse.query[field.name] ?? "");
    if (field.value !== wanted) field.value = wanted;
    if (field.value !== wanted) field.add(new Option(VIEWS[wanted] ?? wanted, wanted, false, true));
  }
}

function applyFilters({ target }) {
  const query = { ...browse.query, ...Object.fromEntries(new FormData($("#filters"))) };
  if (target.name === "view") query.copies = null;
  if (browseAddress(query) !== browseAddress(browse.query)) location.replace(browseAddress(query));
}

async function openSearch() {
  $("#enlarged").close();
  if (Deck.active !== browse.deck) {
    history.pushState(null, "", $('nav a[href^="#browse"]').href);
    await route();
  }
  $("#filters").elements.search.focus();
}

let typing;
$("#filters").addEventListener("change", applyFilters);
$("#filters").elements.search.addEventListener("input", (event) => {
  clearTimeout(typing);
  typing = setTimeout(() => Deck.active === browse.deck && applyFilters(event), 200);
});
$("#filters").addEventListener("submit", (event) => {
  event.preventDefault();
  browse.deck.moveTo(0);
});
for (const [button, step] of [
  [$("#earlier"), -PAGE],
  [$("#later"), PAGE],
]) {
  onPress(button, async () => {
    history.pushState({ stamp: browse.stamp }, "", browse.addressOf(browse.start + step));
    await browse.turnTo(browse.start + step);
    scrollTo(0, 0);
    browse.deck.moveTo(0);
  });
}
