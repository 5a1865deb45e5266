// Loading pages and submitting forms without a reload, so that no key press is lost.
// Every page is rendered, and escaped, by the server.
import { loadViewer, parseHtml, selectLine } from "./viewer.js";

const MESSAGE_MILLISECONDS = 4000;
let messageTimer;

export const getPage = () => document.getElementById("page");

/** An error stays until the next action; any other message disappears. */
export function showMessage(text, isError = false) {
  const element = document.getElementById("message");
  Object.assign(element, { textContent: text ?? "", hidden: !text, className: isError ? "error" : "" });
  clearTimeout(messageTimer);
  if (!isError) messageTimer = setTimeout(() => (element.hidden = true), MESSAGE_MILLISECONDS);
}

export const showOfflineMessage = () => showMessage(document.body.dataset.offline, true);

export function focusContent() {
  const content = document.getElementById("viewer") ?? document.getElementById("content");
  content.focus({ preventScroll: true });
}

function isEdited(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) {
    const defaultIndex = [...field.options].findIndex((option) => option.defaultSelected);
    return field.selectedIndex !== Math.max(defaultIndex, 0);
  }
  return "defaultValue" in field && field.value !== field.defaultValue;
}

export function listEditedForms() {
  const forms = [...getPage().querySelectorAll("form[method=post]")];
  return forms.filter((form) => [...form.elements].some(isEdited));
}

export function initializePage() {
  document.getElementById(document.getElementById("viewer")?.dataset.firstLine)?.scrollIntoView();
  focusContent();
  loadViewer(showOfflineMessage);
}

/** Show the page at `url`. If `isNewEntry`, add it to the browser's history. */
export async function loadPage(url, isNewEntry = false, conflictingForm = null) {
  const response = await fetch(url);
  const parsed = parseHtml(await response.text());
  const [oldPage, page] = [getPage(), document.adoptNode(parsed.getElementById("page"))];
  const isSameUrl = response.url === location.href;
  const isSameView = isSameUrl && page.dataset.view === oldPage.dataset.view;
  document.title = parsed.title;
  if (isNewEntry && !isSameUrl) {
    history.pushState({ depth: (history.state?.depth ?? 0) + 1 }, "", response.url);
  } else {
    history.replaceState(history.state, "", response.url);
  }
  for (const details of oldPage.querySelectorAll(isSameView ? "details[open]" : ".persistent[open]")) {
    page.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  if (isSameView) return updatePage(oldPage, page, conflictingForm);
  oldPage.replaceWith(page);
  scrollTo(0, 0);
  initializePage();
}

/** Reload the current page in the background, if `isIdle()` still holds when it arrives. */
export async function pollPage(isIdle) {
  const oldPage = getPage();
  const parsed = parseHtml(await (await fetch(location.href)).text());
  if (getPage() === oldPage && isIdle()) {
    updatePage(oldPage, document.adoptNode(parsed.getElementById("page")), null);
  }
}

/** Replace `oldPage`, but keep its unsaved text, scroll positions, focus and attachments. */
function updatePage(oldPage, page, conflictingForm) {
  for (const oldForm of listEditedForms()) {
    const form = page.querySelector(`#${CSS.escape(oldForm.id)}`);
    if (!form) continue;
    copyEditedFields(oldForm, form);
    if (oldForm !== conflictingForm) {
      // The draft rests on what its author saw, so a newer change must still conflict with it.
      form.dataset.revision = oldForm.dataset.revision ?? oldPage.dataset.revision;
    }
  }
  const focusedId = document.activeElement.id;
  const selectedLineId = oldPage.querySelector(".line.selected")?.id;
  const scrollPositions = ["viewer", "panel"].map((id) => [id, document.getElementById(id)?.scrollTop]);
  const [oldViewer, viewer] = [oldPage, page].map((element) => element.querySelector("#viewer"));
  if (viewer?.dataset.source && viewer.dataset.source === oldViewer?.dataset.source) {
    oldViewer.dataset.prefetch = viewer.dataset.prefetch ?? "";
    viewer.replaceWith(oldViewer);
  }
  oldPage.replaceWith(page);
  for (const [id, top] of scrollPositions) document.getElementById(id)?.scrollTo({ top });
  if (document.getElementById(selectedLineId)) selectLine(document.getElementById(selectedLineId));
  focusContent();
  document.getElementById(focusedId)?.focus({ preventScroll: true });
  loadViewer(showOfflineMessage);
}

function copyEditedFields(oldForm, form) {
  for (const oldField of [...oldForm.elements].filter(isEdited)) {
    const fields = [...form.elements].filter((field) => field.name === oldField.name);
    if (oldField.type === "checkbox") {
      const field = fields.find((candidate) => candidate.value === oldField.value);
      if (field) field.checked = oldField.checked;
    } else if (fields.length) {
      fields[0].value = oldField.value;
    }
  }
}

/** Submit `form` and show the result. Return whether the server saved the change. */
export async function submitForm(form, submitter) {
  const { csrf, revision } = getPage().dataset;
  const body = new URLSearchParams(new FormData(form, submitter));
  body.set("revision", form.dataset.revision ?? revision);
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await fetch(url, { method: "POST", body, headers: { "X-CSRF-Token": csrf } });
  const reply = await response.json();
  if (response.ok) {
    form.reset();
    if (form.matches(".close-on-save")) form.closest("details").open = false;
    if (!form.matches(".submit-on-change")) focusContent();
    await loadPage(reply.location ?? location.href, true);
  } else if (response.status === 409) {
    await loadPage(location.href, false, form);
  }
  showMessage(reply.message, !response.ok);
  return response.ok;
}
