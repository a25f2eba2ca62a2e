// A row's own content: its image, its text and its cells.

const LONGEST_SHORT_CELL = 60;
const MOST_SHORT_CELLS = { small: 16, excerpt: 8, large: Infinity };

function picture(item, size) {
  const frame = make("div.picture");
  const image = make("img", { alt: item.id, decoding: "async" });
  // Small images are enlarged without blurring, which would hide what they are.
  image.onload = () => image.classList.toggle("crisp", image.naturalWidth <= 16);
  image.onerror = () => fill(frame, make("span.caption", {}, item.note || "No image"));
  review.source.image(item.row, size).then((src) => {
    if (src) fill(frame, Object.assign(image, { src }));
    else fill(frame, make("span.caption", {}, item.note || "Not in this copy"));
  });
  return frame;
}

/** Text is shown whole. Only of the short cells are some left for the enlarged row. */
function cellsOf(item, size) {
  const cells = item.cells.map((text, at) => ({ text, ...facts.fields[at] }));
  const isLong = ({ text, prose }) => prose || text.length > LONGEST_SHORT_CELL;
  const short = cells.filter((cell) => !isLong(cell));
  const shown = short.slice(0, MOST_SHORT_CELLS[size]);
  const paragraph = ({ name, text }) => [
    cells.length > 1 && make("p.caption", {}, named(name)),
    make("p.prose", { dir: "auto" }, text),
  ];
  const pair = ({ name, text }) =>
    make("div", {}, make("dt", {}, named(name)), make("dd", { dir: "auto" }, text || "–"));
  return [
    ...cells.filter(isLong).flatMap(paragraph),
    shown.length > 0 && make("dl.cells", {}, shown.map(pair)),
    shown.length < short.length &&
      make("p.caption", {}, `and ${counted(short.length - shown.length, "more column")}`),
  ];
}

/** `size` is "excerpt", "small" or "large". */
function contentOf(item, size) {
  const image = facts.images && picture(item, size === "large" ? size : "small");
  const cells = !facts.images || size === "large" ? cellsOf(item, size) : [];
  const empty = !image && !item.cells.length && (item.id || "Not in this copy");
  return make("div.content", {}, image, cells, empty && make("p.caption", {}, named(empty)));
}

/** Rows to compare with, each under its label. */
function examples(items, given) {
  const example = (item) => {
    const label = given !== undefined && make("p.label", {}, editor.shown(item.label));
    if (label && facts.classes.length && item.label !== given) label.classList.add("other");
    return make("li", { title: item.id }, label, contentOf(item, "excerpt"));
  };
  return make(`ul.examples.${facts.images ? "gallery" : "rows"}`, {}, items.map(example));
}

async function typicalOf(label, most, blind = false) {
  const items = (await review.call("typical", { label, blind })).slice(0, most);
  const title = make("h3", {}, "Typical of ", named(label));
  return items.length > 0 && make("section", {}, title, examples(items));
}
