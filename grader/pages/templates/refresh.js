// Reload the page when `check` or `watch` rewrites it. A page opened from a file cannot use
// fetch, so it polls versions.js with a script element.
const { page, version } = document.currentScript.dataset;
const versionsUrl = new URL("versions.js", document.currentScript.src);
const POLL_MILLISECONDS = 400;
const listSections = () => [...document.querySelectorAll("details[id]")];

function reloadIfChanged(versions) {
  const latest = versions[page];
  // `target` prevents a loop if the file on disk is not the published version.
  if (latest && latest !== version && latest !== history.state?.target) {
    const open = Object.fromEntries(listSections().map((section) => [section.id, section.open]));
    history.scrollRestoration = "manual";
    history.replaceState({ target: latest, top: scrollY, open }, "");
    location.reload();
  }
}

function pollVersions() {
  if (document.hidden) {
    setTimeout(pollVersions, POLL_MILLISECONDS);
    return;
  }
  const script = document.createElement("script");
  script.src = `${versionsUrl}?${Date.now()}`;
  script.onload = script.onerror = () => {
    script.remove();
    setTimeout(pollVersions, POLL_MILLISECONDS);
  };
  document.head.append(script);
}

addEventListener("load", () => {
  const { target, top, open } = history.state ?? {};
  if (open) {
    for (const section of listSections()) section.open = open[section.id] ?? section.open;
    scrollTo(0, top);
    history.scrollRestoration = "auto";
    history.replaceState({ target }, "");
  }
  pollVersions();
});
