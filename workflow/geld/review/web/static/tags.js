// The editor of a label that is a set of tags.

const MOST_TAG_TOGGLES = 9;

function tagsIn(label) {
  if (!label.startsWith("["))
    return label
      .split(";")
      .map((tag) => tag.trim())
      .filter(Boolean);
  return JSON.parse(label).map(String);
}

/** As the scores write it: in JSON where joining the tags would be blank or ambiguous. */
function tagsText(tags) {
  const known = facts.classes.filter((name) => tags.has(name));
  const names = [...known, ...[...tags].filter((name) => !known.includes(name)).sort()];
  const plain = names.length && !names.some((name) => /;|^[[{(]/.test(name));
  return plain ? names.join("; ") : `[${names.map((name) => JSON.stringify(name)).join(", ")}]`;
}

/** The tags that `label` has and `from` lacks, and the reverse. */
function tagChanges(label, from) {
  const [now, before] = [tagsIn(label), tagsIn(from)];
  return [now.filter((tag) => !before.includes(tag)), before.filter((tag) => !now.includes(tag))];
}

/** A row that a reference judges can have one already. */
function hasNewTag(tags) {
  const known = review.classes;
  return [...tags].some((name) => !known.includes(name));
}

const tagEditor = {
  noun: "tags",
  digits: " switch that tag",
  namesIn: tagsIn,
  inWords: (label) => (tagsIn(label).length ? `“${tagsIn(label).join("; ")}”` : "with no tags"),
  compared: (item) =>
    suggestionOf(item) ? tagChanges(item.suggested, item.label).flat().slice(0, 2) : [],

  spelt(text) {
    try {
      return text.trim() && tagsText(new Set(tagsIn(text)));
    } catch {
      return "";
    }
  },

  shown(label, from = label) {
    if (!label) return named("");
    const [missing, extra] = tagChanges(label, from);
    const chip = (tag) => make(missing.includes(tag) ? "ins.tag" : "span.tag", {}, named(tag));
    const chips = [
      ...tagsIn(label).map(chip),
      ...extra.map((tag) => make("del.tag", {}, named(tag))),
    ];
    return make("span.tags", {}, chips.length ? chips : "no tags");
  },

  offered(item) {
    if (!suggestionOf(item)) return [];
    const [missing, extra] = tagChanges(item.suggested, item.label);
    const words = [...missing.map((tag) => `add ${tag}`), ...extra.map((tag) => `remove ${tag}`)];
    return [[item.suggested, `→ ${words.join(", ") || "no tags"}`]];
  },

  /** Of many tags, a card has only its own and those suggested. The chooser has the rest. */
  toggles(item) {
    if (review.classes.length <= MOST_TAG_TOGGLES) return review.classes;
    const labels = [item.label, item.suggested ?? "", labelNow(item)];
    return [...new Set(labels.flatMap(tagsIn))];
  },

  /** The cursor stays, since several tags may be wrong. */
  toggle(deck, name) {
    const tags = new Set(tagsIn(labelNow(deck.item)));
    if (!tags.delete(name)) tags.add(name);
    deck.act("relabel", tagsText(tags), { advance: false, settles: false, added: hasNewTag(tags) });
  },

  onDigit(deck, digit) {
    if (review.classes[digit - 1]) this.toggle(deck, review.classes[digit - 1]);
  },

  reason(item) {
    const [name] = this.compared(item);
    if (!name) return "";
    const [rows, one] = amongNearest(item.near, (other) => tagsIn(other).includes(name));
    return `${rows} ${one ? "has" : "have"} “${name}”`;
  },

  choose(options) {
    const { item } = options;
    const tags = new Set(item ? tagsIn(labelNow(item)) : []);
    const [missing, extra] = item?.suggested ? tagChanges(item.suggested, item.label) : [[], []];
    const names = [...new Set([...tags, ...missing, ...extra, ...review.classes])];
    return chooser.open({ ...options, prompt: "Search, or name a new tag" }, (answer) => {
      const flip = (name) => tags.delete(name) || tags.add(name);
      const line = (name) => {
        const box = make("input", {
          type: "checkbox",
          checked: tags.has(name),
          onchange: () => flip(name),
        });
        const doubt = (missing.includes(name) && "missing") || (extra.includes(name) && "extra");
        return make(
          "label",
          {},
          box,
          named(name),
          doubt && make("span.caption", {}, `seems ${doubt}`),
        );
      };
      const onInput = () => {
        chooser.offer(names, "tag", line, bringUp);
        chooser.hint.textContent ||= "Enter switches the tag that you typed. Enter alone saves.";
      };
      const bringUp = (name) => {
        flip(name);
        names.splice(0, names.length, ...new Set([name, ...names]));
        chooser.search.value = "";
        chooser.search.focus();
        onInput();
      };
      const onSave = () => answer({ label: tagsText(tags), added: hasNewTag(tags) });
      const onEnter = (target) => {
        const exact = chooser.exact(names);
        if (target !== chooser.search || !chooser.typed) onSave();
        else if (exact.length === 1) bringUp(exact[0]);
        else chooser.refuse("tag");
      };
      return { onInput, onEnter, onSave };
    });
  },
};
