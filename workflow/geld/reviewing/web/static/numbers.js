// The editor of a label that is a number.

/** Reads a number that has this decimal mark, and perhaps the other between its thousands. */
function numberWith(text, decimal) {
  const group = decimal === "." ? "," : ".";
  const grouped = new RegExp(`^[+-]?[1-9]\\d{0,2}([${group} '’]\\d{3})+([${decimal}]\\d*)?$`);
  const bare = grouped.test(text) ? text.replace(new RegExp(`[${group} '’]`, "g"), "") : text;
  const pointed = bare.includes(group) ? "" : bare.replace(",", ".");
  return PLAIN_NUMBER.test(pointed) && Math.abs(pointed) < 1e100 ? [Number(pointed)] : [];
}

/** What typed text may mean. 185.000 has two readings, unless one is far beyond every label. */
function readingsOf(typed) {
  const text = tidied(typed.replace("\u2212", "-").replace(/\p{Sc}/gu, ""));
  const readings = [...new Set([...numberWith(text, "."), ...numberWith(text, ",")])];
  readings.sort((a, b) => Math.abs(b) - Math.abs(a));
  const isWild = readings.length > 1 && Math.abs(readings[0]) > 10 * facts.largestLabel;
  return isWild ? readings.slice(1) : readings;
}

/** With the exponents of Python, which wrote the given labels. */
function numberText(value) {
  const plain = value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e16);
  return plain ? String(value) : value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

const numberEditor = {
  noun: "value",
  digits: " type a value",
  shown: (label) => named(label),
  inWords: (label) => `“${label}”`,
  toggles: () => [],
  accepted: (item) => item.suggested,
  namesIn: () => [],
  compared: () => [],
  offered: (item) => (suggestionOf(item) ? [[item.suggested, `→ ${item.suggested}`]] : []),
  onDigit: (deck, digit) => deck.act("other", "", { advance: true, typed: String(digit) }),

  /** Exports write a decimal point. A spreadsheet may have saved it as a comma. */
  spelt(text) {
    const readings = PLAIN_NUMBER.test(text.trim()) ? [Number(text)] : readingsOf(text);
    return readings.length === 1 && Math.abs(readings[0]) < 1e100 ? numberText(readings[0]) : "";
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
        const readings = readingsOf(chooser.typed).map(numberText);
        if (readings.length === 1) return take(readings[0]);
        const marks = ["if the mark separates thousands", "if it is the decimal mark"];
        const asked = readings.map((label, at) => line([label, marks[at]]));
        chooser.hint.textContent = asked.length
          ? `Which number is ${chooser.typed}?`
          : "Type a number such as 1234.5.";
        if (asked.length) fill(chooser.list, asked);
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
      const onInput = () => {
        chooser.hint.textContent = "";
        fill(chooser.list, lines.map(line));
      };
      return { onInput, onEnter: onSave, onSave };
    });
  },
};
