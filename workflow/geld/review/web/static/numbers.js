// The editor of a label that is a number.

/** A comma is the decimal mark, unless it could as well stand between thousands. */
function typedNumber(text) {
  const bare = text.trim().replace("\u2212", "-");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(bare)) return NaN;
  const pointed = bare.replace(",", ".");
  return PLAIN_NUMBER.test(pointed) && Math.abs(pointed) < 1e100 ? Number(pointed) : NaN;
}

const numberEditor = {
  noun: "value",
  digits: " type a value",
  shown: (label) => named(label),
  inWords: (label) => `“${label}”`,
  toggles: () => [],
  namesIn: () => [],
  compared: () => [],
  offered: (item) => (suggestionOf(item) ? [[item.suggested, `→ ${item.suggested}`]] : []),
  onDigit: (deck, digit) => deck.act("other", "", { advance: true, typed: String(digit) }),

  /** With the exponents of Python, which wrote the given labels. */
  spelt(text) {
    const value = typedNumber(text);
    if (Number.isNaN(value)) return "";
    const plain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e16);
    return plain ? String(value) : value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  },

  reason({ near }) {
    const values = near.map((other) => Number(other.label));
    const [low, high] = [Math.min(...values), Math.max(...values)].map((n) => significant(n, 4));
    return `Its ${near.length} nearest rows have ${low === high ? low : `${low} to ${high}`}`;
  },

  choose(options) {
    const { item } = options;
    return chooser.open({ ...options, prompt: "Type the number" }, (answer) => {
      const take = (label) => answer({ label, added: false });
      const line = ([label, words]) =>
        label && choice(() => take(label), named(label), make("span.caption", {}, words));
      const times = (factor) =>
        Number(item?.label) && this.spelt((item.label * factor).toPrecision(15));
      const onSave = () => {
        const label = this.spelt(chooser.typed);
        if (label) take(label);
        else
          chooser.hint.textContent = "Type a number such as 1234.5, without separators or a unit.";
      };
      const lines = [
        [item?.label, "as given"],
        [item && suggestionOf(item), "as suggested"],
        [
          item?.expected !== undefined && this.spelt(item.expected.toPrecision(4)),
          "as the models expected",
        ],
        [times(0.1), "a tenth of the given"],
        [times(10), "ten times the given"],
        [times(-1), "with the other sign"],
      ];
      fill(chooser.list, lines.map(line).filter(Boolean));
      return { onInput: () => (chooser.hint.textContent = ""), onEnter: onSave, onSave };
    });
  },
};
