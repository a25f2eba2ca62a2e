// Who is deciding. The page asks before the first decision, and shows the name in its top bar.

const NAME_KEY = "geld:reviewer";
const NAME_COOKIE = "geld_reviewer";
const TEN_YEARS = 10 * 365 * 24 * 3600;

/** Reads or writes the browser's storage, which may be turned off. `null` removes a value. */
function remembered(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** The server's port changes with each start, and only a cookie is shared between ports. */
function storedName() {
  if (facts.offline) return remembered(NAME_KEY) ?? "";
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${NAME_COOKIE}=`));
  return new URLSearchParams(cookie).get(NAME_COOKIE) ?? "";
}

function storeName(name) {
  const cookie = new URLSearchParams({ [NAME_COOKIE]: name });
  if (facts.offline) remembered(NAME_KEY, name);
  else document.cookie = `${cookie}; path=/; max-age=${TEN_YEARS}; samesite=strict`;
}

/**
 * Resolves with `{name, corrected}`, or with null if the dialog is dismissed. `corrected` says that
 * the person is the same, so that their decisions move to the new name.
 */
function askForName(current, reviewers) {
  const { elements } = $("#naming form");
  const decided = reviewers.find((each) => each.name === current)?.rows ?? 0;
  const known = reviewers.map((each) => each.name).filter((name) => !name.startsWith(UNNAMED));
  $("#naming form").reset();
  fill(
    $("#known-reviewers"),
    known.map((name) => new Option(name)),
  );
  elements.name.value = current;
  $("#whose").hidden = !decided;
  $("#moving").textContent = `I am correcting my name: move my ${counted(decided, "decision")}`;
  const asked = ask($("#naming"), (answer) => {
    $("#naming form").onsubmit = (event) => {
      event.preventDefault();
      const typed = tidied(elements.name.value);
      const corrected = decided > 0 && elements.whose.value === "corrected";
      // "ann" is the "Ann" of yesterday, or she would be in conflict with herself.
      const same = known.find((name) => folded(name) === folded(typed));
      const respelt = corrected && same === current;
      if (typed) answer({ name: (!respelt && same) || typed, corrected });
    };
  });
  elements.name.select();
  return asked;
}
