// Sends forms in the background, and shows parts of the pages that come back. The server makes all markup.
//
//   form[data-target=ID]    is sent in the background; progress and messages go into that element
//   form[data-preview=URL]  is also sent there whenever it changes
//   form[data-refusals=ID]  shows there why it was not saved, if that is not its target
//   form[data-confirm]      asks first
//   button[data-at-once]    is pressed when the page opens
//   [data-live]             takes the content of the element with the same id in each answer
//   a "carried" event       on a form says that its edits go along to the next page
//   [data-waits]            reloads the page when the work behind it is done

const WAITING = 202;
const TYPING_PAUSE = 250;
const POLL_PAUSE = 300;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const turns = new WeakMap(); // of each form, the last request that was asked for
const unsaved = new Set(); // forms with edits
let isLeaving = false; // a plain form has been sent, so a second press does nothing

async function parsed(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function fill(element, source) {
  if (element && element.innerHTML !== source.innerHTML) element.replaceChildren(...source.childNodes);
}

function show(page, target) {
  if (!page.getElementById(target.id)?.matches("[data-live]")) {
    fill(target, page.getElementById("notice") ?? page.querySelector("main") ?? page.body);
    return;
  }
  for (const part of page.querySelectorAll("[data-live]")) fill(document.getElementById(part.id), part);
  for (const control of document.querySelectorAll("[aria-describedby^=problem-]")) {
    const isWrong = Boolean(document.getElementById(control.getAttribute("aria-describedby")).textContent);
    control.setAttribute("aria-invalid", isWrong);
    if (isWrong) control.closest("details")?.setAttribute("open", "");
  }
  document.dispatchEvent(new Event("shown"));
}

function showOffline(target) {
  const message = document.createElement("p");
  message.className = "message bad";
  message.textContent = document.querySelector(".console").dataset.offline;
  target.replaceChildren(message);
}

function ask(url, method, form, button) {
  return fetch(url, { method, body: method === "POST" ? new URLSearchParams(new FormData(form, button)) : null });
}

// Asks again for as long as the answer is "not yet".
async function showAnswer(form, url, target) {
  let response = await ask(url, "POST", form);
  for (;;) {
    const page = await parsed(response);
    const method = page.querySelector("[data-ask-again]")?.dataset.askAgain;
    show(page, target);
    if (response.status !== WAITING) return;
    await pause(POLL_PAUSE);
    response = await ask(response.url, method, form);
  }
}

// What was typed stays in the form unless it was saved.
async function save(form, target, button) {
  const response = await ask(form.action, "POST", form, button?.isConnected ? button : null);
  if (response.redirected) {
    unsaved.delete(form);
    location.assign(response.url);
    await new Promise(() => {}); // nothing more is sent from this page
  }
  show(await parsed(response), target);
  form.querySelector("[aria-invalid=true]")?.focus();
}

// A form has one request under way at a time, so that answers come in order.
function inTurn(form, targetId, work) {
  const target = document.getElementById(targetId);
  const turn = Promise.resolve(turns.get(form)).then(async () => {
    form.setAttribute("aria-busy", "true");
    await work(target).catch(() => showOffline(target));
    form.removeAttribute("aria-busy");
  });
  turns.set(form, turn);
  return turn;
}

function send(form, button) {
  const hasOwnAddress = button?.hasAttribute("formaction");
  if (form.dataset.preview && !hasOwnAddress) {
    return inTurn(form, form.dataset.refusals ?? form.dataset.target, (target) => save(form, target, button));
  }
  const url = hasOwnAddress ? button.formAction : form.action;
  return inTurn(form, form.dataset.target, (target) => showAnswer(form, url, target));
}

function previewChanges(form) {
  let timer;
  let isQueued = false;
  const preview = () => {
    if (isQueued) return;
    isQueued = true;
    inTurn(form, form.dataset.target, (target) => {
      isQueued = false;
      return showAnswer(form, form.dataset.preview, target);
    });
  };
  form.addEventListener("input", (event) => {
    unsaved.add(form);
    clearTimeout(timer);
    timer = setTimeout(preview, event.target === form ? 0 : TYPING_PAUSE);
  });
  form.addEventListener("submit", () => clearTimeout(timer));
}

async function reloadWhenDone(target) {
  for (;;) {
    await pause(POLL_PAUSE);
    const response = await fetch(location.href, { redirect: "manual" });
    if (response.status !== WAITING) return location.reload();
    show(await parsed(response), target);
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (isLeaving || (form.dataset.confirm && !confirm(form.dataset.confirm))) {
    event.preventDefault();
  } else if (form.dataset.target) {
    event.preventDefault();
    send(form, event.submitter);
  } else if (form.method === "post") {
    isLeaving = !unsaved.size; // else the browser asks first, and the person may stay
  }
});
addEventListener("pageshow", () => (isLeaving = false));
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
document.addEventListener("carried", (event) => unsaved.delete(event.target), true);
document.querySelectorAll("form[data-preview]").forEach(previewChanges);
for (const target of document.querySelectorAll("[data-waits]")) reloadWhenDone(target).catch(() => showOffline(target));
for (const button of document.querySelectorAll("button[data-at-once]")) await send(button.form, button);
