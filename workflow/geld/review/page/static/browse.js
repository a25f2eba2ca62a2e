// Any list of rows, by filters that are kept in the page's address.

const PAGE = 48;
const VIEWS = {
  flagged: "Flagged",
  all: "All rows",
  hardest: "Hardest first",
  hard: "Hard, not flagged",
  copies: "Copies",
  unscored: "Not scored",
};

function newStamp() {
  return Math.random().toString(36).slice(2);
}

function browseAddress(query) {
  const set = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return `#browse?${new URLSearchParams(set)}`;
}

function queryOf(address) {
  const query = { view: Object.hasOwn(VIEWS, address.get("view")) ? address.get("view") : "all" };
  for (const name of ["search", "given", "suggested", "state"])
    query[name] = address.get(name) ?? "";
  return { ...query, copies: address.has("copies") ? Number(address.get("copies")) : null };
}

const browse = {
  deck: new Deck($("#list"), () => $("#later").disabled || browse.deck.finish($("#later"))),
  query: null,
  /** Names the list as it was selected, which then keeps its rows and their order. */
  stamp: "",
  start: 0,
  step: 0,

  async open(address) {
    this.query = queryOf(address);
    this.stamp = newStamp();
    $('nav a[href^="#browse"]').href = browseAddress(this.query);
    showFilters(this.query);
    await Promise.all([this.turnTo(0), showTypical(this.query)]);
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

function showFilters(query) {
  const form = $("#filters").elements;
  if (!form.view.length) {
    fill(
      form.view,
      Object.entries(VIEWS).map(([view, title]) => new Option(title, view)),
    );
    for (const select of [form.given, form.suggested]) {
      fill(
        select,
        new Option("Any", ""),
        facts.classes.map((name) => new Option(name, name)),
      );
    }
  }
  for (const field of form) {
    if (field.value !== query[field.name]) field.value = query[field.name];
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
