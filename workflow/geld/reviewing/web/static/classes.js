// The editor of a label that is one class.

const MOST_CLASS_BUTTONS = 5;

const classEditor = {
  noun: "class",
  digits: " that class",
  shown: (label) => named(label),
  inWords: (label) => `“${label}”`,
  toggles: () => [],
  accepted: (item) => item.suggested,
  namesIn: (label) => [label],
  spelt: (text) => text,
  compared: (item) => [item.label, suggestionOf(item)].filter(Boolean),

  onDigit(deck, digit) {
    const label = review.classes.find((name) => keyOf(name) === digit);
    if (label) deck.act("relabel", label, { advance: true });
  },

  offered(item) {
    const few = !suggestionOf(item) && review.classes.length <= MOST_CLASS_BUTTONS;
    const names = few ? review.classes.filter((name) => name !== item.label) : [suggestionOf(item)];
    return names.filter(Boolean).map((name) => [name, `→ ${name}`]);
  },

  reason({ near, label, suggested }) {
    const name = suggested || label;
    const [rows, one] = amongNearest(near, (other) => other === name);
    return `${rows} ${one ? "is" : "are"} “${name}”`;
  },

  choose(options) {
    const { classes } = review;
    return chooser.open({ ...options, prompt: "Search, or name a new class" }, (answer) => {
      const take = (label) => answer({ label, added: !classes.includes(label) });
      const line = (name) => choice(() => take(name), named(name), digitOf(name));
      return {
        onInput: () => chooser.offer(classes, "class", line, take),
        onEnter() {
          const exact = chooser.exact(classes);
          if (exact.length === 1) take(exact[0]);
          else chooser.refuse("class");
        },
      };
    });
  },
};
