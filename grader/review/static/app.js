// Event handling. An element with data-key="x" is clicked or focused when x is pressed.
import * as page from "./page.js";
import { moveLineSelection, rotatePages, scaleZoom, selectLine } from "./viewer.js";

const POLL_MILLISECONDS = 5000;
const MAX_VISIBLE_SUGGESTIONS = 5;
const ACTIONS = {
  help: () => document.getElementById("help").showModal(),
  back: () => history.state?.depth && runTask(goBack),
  rotate: rotatePages,
  zoomIn: () => scaleZoom(1.25),
  zoomOut: () => scaleZoom(0.8),
};
const KEY_ALIASES = { "=": "+" };

let isBusy = false;
let queuedInputs = []; // functions that repeat the key presses and clicks made during a request
let onHistoryChange = null;
let hasWarnedOfDraft = false;

const isTextField = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const listSuggestions = () => [...document.querySelectorAll("#suggestions button")];

/** As a task, so that a key pressed meanwhile does not act on the page that is being left. */
async function goBack() {
  await new Promise((resolve) => {
    onHistoryChange = resolve;
    history.back();
  });
  await page.loadPage(location.href);
}

/** Run one request at a time. If `task` returns false or fails, drop the input typed meanwhile. */
async function runTask(task) {
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    if ((await task()) === false) queuedInputs = [];
  } catch (error) {
    queuedInputs = [];
    page.showOfflineMessage();
    console.warn(error);
  }
  isBusy = false;
  while (!isBusy && queuedInputs.length) queuedInputs.shift()();
  document.body.ariaBusy = String(isBusy);
}

function navigateTo(url) {
  if (page.listEditedForms().length && !hasWarnedOfDraft) {
    hasWarnedOfDraft = true;
    queuedInputs = [];
    return page.showMessage(document.body.dataset.unsaved, true);
  }
  hasWarnedOfDraft = false;
  page.showMessage("");
  runTask(() => page.loadPage(url, true));
}

/** Act on `key`, and return whether it is a shortcut where the focus is. */
function handleKey(key, hasShift) {
  const focused = document.activeElement;
  if (document.querySelector("dialog[open]")) return false;
  if (key === "Escape") {
    page.showMessage("");
    if (focused.id === "viewer" && document.querySelector(".line")) selectLine(null);
    page.focusContent();
    return true;
  }
  if (["ArrowDown", "ArrowUp"].includes(key) && focused.matches("#comment-text, #suggestions *")) {
    const elements = [document.getElementById("comment-text"), ...listSuggestions().filter((s) => !s.hidden)];
    const target = elements[elements.indexOf(focused) + (key === "ArrowDown" ? 1 : -1)];
    target?.focus();
    return Boolean(target);
  }
  if (key === "Enter" && focused.matches("textarea") && !hasShift) {
    focused.form.requestSubmit();
    return true;
  }
  if (isTextField(focused)) return false;
  if (key === "j" || key === "k") {
    moveLineSelection(key === "j" ? 1 : -1);
    return true;
  }
  const target = findShortcutTarget(KEY_ALIASES[key] ?? (key.length === 1 ? key.toLowerCase() : key));
  if (target) activateElement(target);
  return Boolean(target);
}

/** Among the buttons of several files, choose those of the file in the middle of the viewer. */
function findShortcutTarget(key) {
  const targets = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)];
  const viewerBounds = document.getElementById("viewer")?.getBoundingClientRect();
  const middle = viewerBounds && (viewerBounds.top + viewerBounds.bottom) / 2;
  return targets.findLast((target) => target.getBoundingClientRect().top < middle) ?? targets[0];
}

function activateElement(element) {
  if (isTextField(element)) {
    element.focus();
    if (element.matches("input")) element.select();
    return;
  }
  element.click();
  const details = element.matches("summary") && element.parentElement;
  if (details?.open) {
    details.scrollIntoView({ block: "nearest" });
    details.querySelector("input:not([type=hidden])")?.focus();
  }
}

/** Repeat a key press that arrived during a request, with the browser's default action. */
function replayKey(key, hasShift) {
  const focused = document.activeElement;
  if (handleKey(key, hasShift)) return;
  if (key === "Enter" && focused.matches("input")) {
    focused.form.requestSubmit();
  } else if (key === "Enter" && focused.matches("button")) {
    focused.click();
  } else if (key === "Tab" && focused.form) {
    const fields = [...focused.form.elements].filter((field) => field.checkVisibility());
    const field = fields[fields.indexOf(focused) + (hasShift ? -1 : 1)];
    field?.focus();
    field?.select?.();
  } else if (isTextField(focused) && key === "Backspace") {
    document.execCommand("delete");
  } else if (isTextField(focused) && (key.length === 1 || key === "Enter")) {
    document.execCommand("insertText", false, key === "Enter" ? "\n" : key);
  } else if (key.length === 1 && key !== " ") {
    queuedInputs = []; // it was typed for another page, so the rest may be the text of a comment
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.keyCode === 229 || /^F\d/.test(event.key)) return; // 229: consumed by an input method
  // A held key must not toggle an item repeatedly, or skip submissions.
  if (event.repeat && /^[^jk ]$/.test(event.key) && !isTextField(event.target)) return;
  if (isBusy) {
    queuedInputs.push(() => replayKey(event.key, event.shiftKey));
    event.preventDefault();
  } else if (handleKey(event.key, event.shiftKey)) {
    event.preventDefault();
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([download], [target])");
  const button = event.target.closest("[data-action]");
  const line = event.target.closest(".line");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const url = link.href;
    if (isBusy) queuedInputs.push(() => navigateTo(url));
    else navigateTo(url);
  } else if (event.target.id === "message") {
    page.showMessage("");
  } else if (button) {
    ACTIONS[button.dataset.action](button);
  } else if (line && getSelection().isCollapsed) {
    selectLine(line.matches(".selected") ? null : line);
    document.getElementById("comment-text").focus();
  }
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  hasWarnedOfDraft = false;
  if (!isBusy) {
    runTask(() => page.submitForm(form, submitter));
  } else if (submitter?.id) {
    // A second rubric item, clicked before the first is saved.
    const { view } = page.getPage().dataset;
    queuedInputs.push(() => {
      if (page.getPage().dataset.view === view) document.getElementById(submitter.id)?.click();
    });
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches(".submit-on-change")) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => {
  hasWarnedOfDraft = false;
  if (target.id !== "comment-text") return;
  const words = target.value.toLowerCase().split(/\s+/);
  let visibleCount = 0;
  for (const suggestion of listSuggestions()) {
    const text = suggestion.textContent.toLowerCase();
    const isMatch = words.every((word) => text.includes(word));
    suggestion.hidden = !isMatch || ++visibleCount > MAX_VISIBLE_SUGGESTIONS;
  }
});

addEventListener("popstate", () => {
  const reload = () => runTask(() => page.loadPage(location.href));
  if (onHistoryChange) onHistoryChange();
  else if (isBusy) queuedInputs.push(reload);
  else reload();
  onHistoryChange = null;
});

// Show other markers' progress, unless the user is in the middle of something.
setInterval(() => {
  const isIdle = () =>
    !isBusy &&
    page.getPage().matches(".live") &&
    document.activeElement.id === "content" &&
    !page.getPage().querySelector("form:hover, a:hover") &&
    getSelection().isCollapsed &&
    !page.listEditedForms().length;
  if (!document.hidden && isIdle()) page.pollPage(isIdle).catch(console.warn);
}, POLL_MILLISECONDS);

page.initializePage();
