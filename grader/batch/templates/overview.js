const body = document.querySelector("tbody");
const rows = [...body.rows];
const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
const normalizeText = (text) => text.normalize("NFKC").toLowerCase();
const searchTexts = texts.map((cells) => normalizeText([cells[0], cells[1], cells.at(-2)].join(" ")));
const search = document.querySelector("input");
const filter = document.querySelector("#filter");
let selectedRows = null;

function applyFilters() {
  const terms = normalizeText(search.value).split(/\s+/);
  rows.forEach((row, i) => {
    row.hidden = (selectedRows && !selectedRows.has(i)) || !terms.every((term) => searchTexts[i].includes(term));
  });
  filter.hidden = !selectedRows;
  const visibleCount = rows.filter((row) => !row.hidden).length;
  const output = document.querySelector("output");
  output.value = output.dataset.template.replace("{visible}", visibleCount).replace("{total}", rows.length);
}

function sortByColumn(header) {
  const column = header.cellIndex;
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const isScore = column >= 2 && column < header.parentNode.cells.length - 2;
  const compare = isScore ? (a, b) => a - b : new Intl.Collator("zh", { numeric: true }).compare;
  const getCell = (i) => texts[i][column];
  // Empty cells sort last in both directions.
  const order = [...rows.keys()].sort((i, j) => !getCell(i) - !getCell(j) || sign * compare(getCell(i), getCell(j)));
  body.replaceChildren();
  for (const i of order) body.append(rows[i]);
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  if (target.closest("th")) return sortByColumn(target.closest("th"));
  selectedRows = target.dataset.rows ? new Set(target.dataset.rows.split(" ").map(Number)) : null;
  filter.firstElementChild.textContent = target.dataset.label ?? "";
  search.value = "";
  applyFilters();
  document.querySelector("#students").scrollIntoView();
});
search.addEventListener("input", applyFilters);
applyFilters();
