// The picker. A click in the copy of the page only tells the server an element's number, and the server says what to mark.

const PARTS = ["row", "title", "url", "date", "summary", "field"];

const form = document.getElementById("picker");
const frame = form.querySelector("iframe");
const fieldName = document.getElementById("field-name");
const undo = document.getElementById("undo-click");
const unstyled = document.getElementById("unstyled");
const clicks = []; // each is a hidden input; of two with one name, the later counts

function mark() {
  const page = frame.contentDocument;
  const marks = JSON.parse(document.getElementById("marks").dataset.marks);
  const elements = new Map([...page.querySelectorAll("[data-n]")].map((one) => [Number(one.dataset.n), one]));
  for (const part of PARTS) {
    for (const old of page.querySelectorAll(`[data-${part}]`)) old.removeAttribute(`data-${part}`);
    for (const number of marks[part]) elements.get(number)?.setAttribute(`data-${part}`, "");
  }
}

// A click may choose another list. Its names replace those that nobody has typed over.
function suggestNames() {
  const suggested = document.getElementById("marks").dataset;
  for (const input of form.querySelectorAll("[data-suggested]")) {
    if (input.value === input.defaultValue) input.value = input.defaultValue = suggested[input.name];
  }
}

// The lit chip and the offered fields are those of the list that the page opened with.
function noteSwitch() {
  const hasSwitched = "switched" in document.getElementById("marks").dataset;
  document.querySelector("#lists [aria-current]")?.setAttribute("aria-current", !hasSwitched);
  const offered = document.getElementById("offered");
  if (offered) offered.hidden = offered.disabled = hasSwitched;
}

function carryNames(event) {
  const link = event.target.closest("a");
  if (!link) return;
  const url = new URL(link.href);
  for (const input of form.querySelectorAll(".names input")) {
    if (input.value !== input.defaultValue || !("suggested" in input.dataset)) url.searchParams.set(input.name, input.value);
  }
  link.href = url;
  form.dispatchEvent(new Event("carried"));
}

function sendClicks() {
  for (const input of clicks) input.disabled = clicks.findLast((other) => other.name === input.name) !== input;
  undo.hidden = !clicks.length;
  form.dispatchEvent(new Event("input"));
}

function pick(event) {
  event.preventDefault();
  const number = event.target.closest("[data-n]")?.dataset.n;
  const tool = form.elements.tool.value;
  const name = fieldName.value.trim();
  if (tool === "field" && !name) {
    fieldName.setCustomValidity(fieldName.dataset.missing);
    fieldName.reportValidity();
  } else if (number) {
    const input = document.createElement("input");
    Object.assign(input, { type: "hidden", name: tool === "field" ? `field:${name}` : tool, value: number });
    clicks.push(form.appendChild(input));
    sendClicks();
  }
}

// Old pages have a fixed width.
function fitIntoFrame() {
  const root = frame.contentDocument.documentElement;
  root.style.zoom = 1;
  root.style.zoom = Math.max(0.5, Math.min(1, root.clientWidth / root.scrollWidth));
}

// The last sheet draws the marks.
function applyStyles() {
  const page = frame.contentDocument;
  for (const sheet of [...page.styleSheets].slice(0, -1)) sheet.disabled = unstyled.checked;
  page.documentElement.toggleAttribute("data-unstyled", unstyled.checked);
  fitIntoFrame();
  const firstRow = page.querySelector("[data-row]");
  if (firstRow) frame.contentWindow.scrollBy(0, firstRow.getBoundingClientRect().top - frame.clientHeight / 3);
}

// Many pages show their list only when a script says so, and none runs here.
function areRowsHidden() {
  const rows = [...frame.contentDocument.querySelectorAll("[data-row]")];
  return rows.length > 0 && !rows.some((row) => row.checkVisibility({ opacityProperty: true, visibilityProperty: true }));
}

function prepare() {
  const page = frame.contentDocument;
  page.addEventListener("click", pick);
  page.addEventListener("mouseover", (event) => event.target.setAttribute("data-hover", ""));
  page.addEventListener("mouseout", (event) => event.target.removeAttribute("data-hover"));
  mark();
  unstyled.checked = areRowsHidden();
  applyStyles();
}

document.getElementById("lists")?.addEventListener("click", carryNames);
if (undo) {
  frame.addEventListener("load", prepare);
  if (frame.contentDocument.readyState === "complete" && frame.contentDocument.URL !== "about:blank") prepare();
  document.addEventListener("shown", mark);
  document.addEventListener("shown", suggestNames);
  document.addEventListener("shown", noteSwitch);
  fieldName.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    frame.scrollIntoView({ block: "nearest" });
    fieldName.blur();
  });
  unstyled.addEventListener("change", applyStyles);
  form.addEventListener("input", () => {
    fieldName.hidden = form.elements.tool.value !== "field";
    fieldName.setCustomValidity("");
  });
  undo.addEventListener("click", () => {
    clicks.pop().remove();
    sendClicks();
  });
}
