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
  copies: "Copies",
  unscored: "Not scored",
};
/** Most results have no use for these, so they are offered only with rows. */
const RARE_VIEWS = ["outliers", "undervoted", "offered", "leaked"];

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
  return { ...query, copies: address.has("copies") ? Number(address.get("copies")) : null };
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
    this.stamp = newStamp();
    $('nav a[href^="#browse"]').href = browseAddress(this.query);
    await Promise.all([this.turnTo(0), showTypical(this.query), showFilters()]);
  },

  async turnTo(start) {
    const { query, stamp } = this;
    const page = await review.call("page", { query, stamp, start, count: PAGE });
    if (stamp !== this.stamp) return;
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
    const { views, faults } = await review.call("groups");
    filtersEdition = review.status.edition;
    const offered = Object.entries(VIEWS).filter(
      ([view]) => views[view] || !RARE_VIEWS.includes(view),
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
  }
  for (const field of form) {
    const wanted = browse.query[field.name];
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
    await browse.turnTo(browse.start + step);
    scrollTo(0, 0);
    browse.deck.moveTo(0);
  });
}
