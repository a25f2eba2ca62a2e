// Choosing a class, or adding one. Enter takes only a name that was typed in full, so that
// "boot" is never taken for "ankle boot".

const MOST_CHOICES = 200;

/** Resolves with `{label, added}`, or null. */
function chooseClass(title, excerpt) {
  const [search, list, hint] = [$("#class-search"), $("#class-list"), $("#chooser-hint")];
  $("#chooser-title").textContent = title;
  fill($("#excerpt"), excerpt);
  search.value = "";
  return ask($("#chooser"), (answer) => {
    const classes = review.classes;
    const typed = () => search.value.trim().replace(/\s+/g, " ");
    const exact = () => {
      const alike = classes.filter((name) => folded(name) === folded(typed()));
      return alike.includes(typed()) ? [typed()] : alike;
    };
    const choice = (label, ...text) =>
      onPress(make("button", { type: "button" }, text), () => {
        answer({ label, added: !classes.includes(label) });
      });
    const key = (name) => classes.indexOf(name) < 9 && make("kbd", {}, classes.indexOf(name) + 1);
    search.oninput = () => {
      const partly = classes.filter((name) => folded(name).includes(folded(typed())));
      const names = [...new Set([...exact(), ...partly])];
      const add = typed() && !exact().length && choice(typed(), `Add “${typed()}” as a new class`);
      if (add) add.id = "add-class";
      fill(
        list,
        names.slice(0, MOST_CHOICES).map((name) => choice(name, named(name), key(name))),
        add,
      );
      hint.textContent = names.length > MOST_CHOICES ? "Type to find the other classes." : "";
    };
    search.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      if (exact().length === 1) answer({ label: exact()[0], added: false });
      else hint.textContent = "No class has just that name. Choose one above, with ↓ and Enter.";
    };
    search.oninput();
  });
}

$("#chooser").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [$("#class-search"), ...$("#class-list").children];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});
