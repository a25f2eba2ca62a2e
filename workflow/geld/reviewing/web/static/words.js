// Numbers and decisions in words.

function thousands(count) {
  return count.toLocaleString("en");
}

function counted(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function percent(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

/** A model is never certain, so neither end is shown. */
function chanceInWords(chance) {
  if (chance >= 0.995) return "over 99%";
  return chance < 0.005 ? "under 1%" : `${Math.round(100 * chance)}%`;
}

/** Two significant digits, which is all that an estimate has. */
function roughly(count) {
  return thousands(Number(count.toPrecision(2)));
}

/** Whole digits are never rounded away. */
function significant(number, digits) {
  const whole = Math.abs(number) >= 10 ** (digits - 1) && Math.abs(number) < 1e9;
  return String(whole ? Math.round(number) : Number(number.toPrecision(digits)));
}

function decisionInWords({ decision, label }) {
  const past = { keep: "Kept", drop: "Dropped", unsure: "Unsure", "": "Cleared" };
  return decision === "relabel" ? `Relabelled ${editor.inWords(label)}` : past[decision];
}

function tidied(text) {
  return text.trim().replace(/\s+/g, " ");
}

/** Without the differences that a reader does not see or mean. */
function folded(text) {
  return tidied(text.normalize("NFKC").toLowerCase());
}
