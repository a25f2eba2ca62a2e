// The one editor of this page. It holds all that depends on what a label is:
//   noun       what the chooser asks for
//   digits     what the keys 1 to 9 do, and `onDigit`, which does it
//   choose     opens the chooser, and resolves with `{label, added}` or null
//   shown      a label for the eye, perhaps as the change from another
//   inWords    a label in a sentence
//   accepted   the label that a row gets when its suggestion is taken
//   offered    the labels that a card has buttons for, each with its words
//   toggles    the names that a card switches on and off
//   reason     what the nearest rows say
//   compared   the classes or tags whose typical rows help to decide
//   namesIn    the classes or tags that a label names
//   spelt      a label as the scores write it, or "" if the text is none

const editor = { regression: numberEditor, multilabel: tagEditor }[facts.task] ?? classEditor;

function suggestionOf(item) {
  return item.suggested !== item.label && item.suggested;
}

/** Such as "5 of its 6 nearest rows". */
function amongNearest(near, holds) {
  const count = near.filter((other) => holds(other.label)).length;
  return [`${count} of its ${near.length} nearest rows`, count === 1];
}
