// The left side of a marking page: attachments, which are prefetched, and lines of code.

const MAX_PREFETCHED_IMAGES = 4;
const MIN_ZOOM = 0.4;
const MAX_ZOOM = 4;
let prefetched = { url: null, html: null, images: [] };
let zoom = 1;

const getViewer = () => document.getElementById("viewer");

export function parseHtml(html) {
  return new DOMParser().parseFromString(html, "text/html");
}

async function fetchHtml(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`GET ${url} returned ${response.status}`);
  return response.text();
}

/** Fill the viewer unless it is already filled, then prefetch the next submission. */
export async function loadViewer(onError) {
  const viewer = getViewer();
  const url = viewer?.dataset.source;
  if (!url) return;
  if (!viewer.dataset.isRequested) {
    viewer.dataset.isRequested = "true";
    try {
      const html = (prefetched.url === url && (await prefetched.html)) || (await fetchHtml(url));
      viewer.replaceChildren(...parseHtml(html).body.children);
    } catch {
      delete viewer.dataset.isRequested;
      return onError();
    }
  }
  if (viewer.isConnected) prefetchFiles(viewer.dataset.prefetch);
}

async function prefetchFiles(url) {
  if (!url || prefetched.url === url) return;
  const entry = (prefetched = { url, html: fetchHtml(url).catch(() => null), images: [] });
  const images = [...parseHtml((await entry.html) ?? "").images].slice(0, MAX_PREFETCHED_IMAGES);
  entry.images = images.map((image) => Object.assign(new Image(), { src: image.getAttribute("src") }));
}

export function scaleZoom(factor) {
  zoom = Math.min(Math.max(zoom * factor, MIN_ZOOM), MAX_ZOOM);
  document.documentElement.style.setProperty("--zoom", zoom);
}

/** Rotate the pages of the file that `button` belongs to, clockwise. */
export function rotatePages(button) {
  for (const image of button.closest("article").querySelectorAll("img.page")) {
    const url = new URL(image.src);
    url.searchParams.set("turns", (Number(url.searchParams.get("turns")) + 1) % 4);
    const [width, height] = [image.getAttribute("width"), image.getAttribute("height")];
    Object.assign(image, { src: url, width: height, height: width });
  }
}

/** Make `line`, an element or null, the target of the next comment. */
export function selectLine(line) {
  document.querySelector(".line.selected")?.classList.remove("selected");
  line?.classList.add("selected");
  line?.scrollIntoView({ block: "nearest" });
  const label = document.getElementById("comment-target");
  document.getElementById("comment-line").value = line?.id ?? "";
  label.hidden = !line;
  label.textContent = label.dataset.template.replace("{number}", line?.dataset.number);
}

export function moveLineSelection(step) {
  const lines = [...document.querySelectorAll(".line")];
  if (!lines.length) return;
  const index = lines.findIndex((line) => line.classList.contains("selected"));
  const first = document.getElementById(getViewer().dataset.firstLine) ?? lines[0];
  selectLine(index < 0 ? first : (lines[index + step] ?? lines[index]));
}
