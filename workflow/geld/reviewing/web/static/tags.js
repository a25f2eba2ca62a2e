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

function withTags(label, add, remove) {
  return tagsText(new Set([...tagsIn(label), ...add].filter((tag) => !remove.includes(tag))));
}

function tagChangesInWords(add, remove) {
  return [...add.map((tag) => `add ${tag}`), ...remove.map((tag) => `remove ${tag}`)].join(", ");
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
    const words = tagChangesInWords(...tagChanges(item.suggested, item.label));
    return [[item.suggested, `→ ${words || "no tags"}`]];
  },

  /** The suggestion's changes, on top of those that the reviewer has made already. */
  accepted: (item) => withTags(labelNow(item), ...tagChanges(item.suggested, item.label)),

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
    const options = { advance: false, settles: false, exactly: true, added: hasNewTag(tags) };
    deck.act("relabel", tagsText(tags), options);
  },

  onDigit(deck, digit) {
    const name = review.classes.find((each) => keyOf(each) === digit);
    if (name) deck.act("toggle", name);
  },

  reason(item) {
    const [name] = this.compared(item);
    if (!name) return "";
    const [rows, one] = amongNearest(item.near, (other) => tagsIn(other).includes(name));
    return `${rows} ${one ? "has" : "have"} “${name}”`;
  },

  choose: (options) => chooseTags(options, options.item ? tagsOfRow(options.item) : tagsOfGroup()),
};

/** A checkbox for each tag. `pick` switches a tag whose name was typed. */
function tagsOfRow(item) {
  const tags = new Set(tagsIn(labelNow(item)));
  const [missing, extra] = item.suggested ? tagChanges(item.suggested, item.label) : [[], []];
  const flip = (name) => tags.delete(name) || tags.add(name);
  return {
    names: [...new Set([...tags, ...missing, ...extra, ...review.classes])],
    pick: flip,
    add: (name) => tags.add(name),
    answer: () => ({ label: tagsText(tags), added: hasNewTag(tags) }),
    line(name) {
      const properties = { type: "checkbox", checked: tags.has(name), onchange: () => flip(name) };
      const doubt = (missing.includes(name) && "missing") || (extra.includes(name) && "extra");
      const remark = doubt && make("span.caption", {}, `seems ${doubt}`);
      return make("label", {}, make("input", properties), named(name), remark);
    },
  };
}

/** The rows of a group have different tags, so each tag is added, removed or left as it is. */
function tagsOfGroup() {
  const changes = new Map();
  const having = (change) => [...changes.keys()].filter((name) => changes.get(name) === change);
  return {
    names: review.classes,
    pick: (name) => changes.set(name, changes.get(name) === "add" ? "" : "add"),
    add: (name) => changes.set(name, "add"),
    answer() {
      const [add, remove] = [having("add"), having("remove")];
      return add.length + remove.length ? { add, remove, added: hasNewTag(add) } : null;
    },
    line(name) {
      const words = { "": "Leave as it is", add: "Add to all", remove: "Remove from all" };
      const options = Object.entries(words).map(([value, text]) => new Option(text, value));
      const select = make("select", { name }, options);
      select.value = changes.get(name) ?? "";
      select.onchange = () => changes.set(name, select.value);
      return make("label", {}, named(name), select);
    },
  };
}

function chooseTags(options, tags) {
  let { names } = tags;
  return chooser.open({ ...options, prompt: "Search, or name a new tag" }, (answer) => {
    const onInput = () => {
      chooser.offer(names, "tag", tags.line, bringUp);
      chooser.hint.textContent ||= "Enter switches the tag that you typed. Enter alone saves.";
    };
    const bringUp = (name) => {
      tags.pick(name);
      names = [...new Set([name, ...names])];
      chooser.search.value = "";
      chooser.search.focus();
      onInput();
    };
    // Text that was only typed to find a tag, which was then ticked, is no tag itself.
    let ticked = false;
    chooser.list.onchange = () => (ticked = true);
    const onSave = () => {
      const { typed } = chooser;
      const exact = chooser.exact(names);
      if (typed && !ticked) {
        const isPart = names.some((name) => folded(name).includes(folded(typed)));
        if (exact.length !== 1 && (isPart || objectionTo(typed, "tag")))
          return chooser.refuse("tag");
        tags.add(exact[0] ?? typed);
      }
      answer(tags.answer());
    };
    const onEnter = (target) => {
      const exact = chooser.exact(names);
      if (target !== chooser.search || !chooser.typed) onSave();
      else if (exact.length === 1) bringUp(exact[0]);
      else chooser.refuse("tag");
    };
    const onTyping = () => {
      ticked = false;
      onInput();
    };
    return { onInput: onTyping, onEnter, onSave };
  });
}
