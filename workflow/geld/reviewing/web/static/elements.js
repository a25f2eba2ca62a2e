// Building the page. Users' text only ever becomes text nodes.

const facts = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, within = document) => within.querySelector(selector);

/** `make("p.note", {title}, "text", child)`. Children that are false or null are left out. */
function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** Isolated, so that right-to-left text cannot reorder the words around it. */
function named(text) {
  return make("bdi", { title: text }, text || "(none)");
}

/** A sentence in which commands stand between backticks, as the terminal's messages have them. */
function withCode(text) {
  return text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));
}

function announce(text) {
  fill($("#announcement"), make("span", {}, text));
}

function alarm(text) {
  $("#alarm").textContent = text;
  $("#alarm").hidden = !text;
}

/** The second click of a double click would land on whatever the first one brought up. */
function onPress(element, action) {
  element.addEventListener("click", (event) => event.detail < 2 && action(event));
  return element;
}

/** Resolves with what `wire` hands to its callback, or with null if the dialog is dismissed. */
function ask(dialog, wire) {
  return new Promise((resolve) => {
    // The event of an earlier closing can come after the dialog has been opened again.
    dialog.onclose = () => dialog.open || resolve(null);
    wire((answer) => {
      dialog.close();
      resolve(answer);
    });
    dialog.showModal();
  });
}

for (const dialog of document.querySelectorAll("dialog")) {
  $("[data-close]", dialog).addEventListener("click", () => dialog.close());
}
