// The dialog in which a label is chosen. Each editor fills its list, and gives Enter its meaning.

const MOST_CHOICES = 200;

const chooser = {
  search: $("#class-search"),
  list: $("#class-list"),
  hint: $("#chooser-hint"),
  save: $("#chooser-save"),

  get typed() {
    return tidied(this.search.value);
  },

  /** `wire` gets the function that answers with `{label, added}`, and returns its handlers. */
  open({ title, item, prompt, typed = "" }, wire) {
    const { search, save, hint } = this;
    $("#chooser-title").textContent = title;
    fill($("#excerpt"), item && contentOf(item, "small"));
    Object.assign(search, { value: typed, placeholder: prompt, ariaLabel: prompt });
    hint.textContent = "";
    const chosen = ask($("#chooser"), (answer) => {
      const { onInput, onEnter, onSave } = wire(answer);
      save.hidden = !onSave;
      save.onclick = (event) => event.detail < 2 && onSave();
      search.oninput = onInput;
      $("#chooser").onkeydown = (event) => {
        if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
        event.preventDefault();
        if (!event.repeat) onEnter(event.target);
      };
      onInput();
    });
    search.setSelectionRange(typed.length, typed.length);
    return chosen;
  },

  /** Only a name that was typed in full, so that "boot" is never taken for "ankle boot". */
  exact(names) {
    const alike = names.filter((name) => folded(name) === folded(this.typed));
    return alike.includes(this.typed) ? [this.typed] : alike;
  },

  /** Lists the names that hold what was typed, and offers that as a new one. */
  offer(names, noun, line, add) {
    const { typed } = this;
    const exact = this.exact(names);
    const partly = names.filter((name) => folded(name).includes(folded(typed)));
    const found = [...new Set([...exact, ...partly])];
    const objection = typed && !exact.length ? objectionTo(typed, noun) : "";
    const adding =
      typed &&
      !exact.length &&
      !objection &&
      choice(() => add(typed), `Add “${typed}” as a new ${noun}`);
    if (adding) adding.id = "add-class";
    fill(this.list, found.slice(0, MOST_CHOICES).map(line), adding);
    this.hint.textContent = found.length > MOST_CHOICES ? "Type to find the others." : objection;
  },

  refuse(noun) {
    this.hint.textContent =
      objectionTo(this.typed, noun) || `No ${noun} has just that name. Choose one above, with ↓.`;
  },
};

function choice(action, ...text) {
  return onPress(make("button", { type: "button" }, text), action);
}

/** Where the classes are digits, pressing 3 must not mean the class “2”. */
const NAMES_ARE_DIGITS = facts.classes.every((name) => /^\d$/.test(name));

/** The digit whose key stands for this class or tag, or null. */
function keyOf(name) {
  if (NAMES_ARE_DIGITS) return /^\d$/.test(name) ? Number(name) : null;
  const at = review.classes.indexOf(name);
  return at >= 0 && at < 9 ? at + 1 : null;
}

function digitOf(name) {
  return !NAMES_ARE_DIGITS && keyOf(name) !== null && make("kbd", {}, keyOf(name));
}

/** Why `geld apply` could not write this new name into the input, or nothing. */
function objectionTo(name, noun) {
  const [, reason] = facts.namingRules.find(([pattern]) => new RegExp(pattern).test(name)) ?? [];
  return reason ? `“${name}” cannot be a new ${noun}. ${reason}` : "";
}

$("#chooser").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target.matches("select")) return;
  event.preventDefault();
  const stops = [chooser.search, ...chooser.list.querySelectorAll("button, input, select")];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});
