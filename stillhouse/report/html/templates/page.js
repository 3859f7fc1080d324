// The filter box, printing, and what lets controls keep their state after Back or a reload.

const stateKey = name => `${location.pathname} ${name}`;

function recalled(name) {
  try {
    return JSON.parse(sessionStorage.getItem(stateKey(name)));
  } catch {  // a browser may deny storage to a file
    return null;
  }
}

function remember(control) {
  try {
    const value = control.type === "checkbox" ? control.checked : control.value;
    sessionStorage.setItem(stateKey(control.name), JSON.stringify(value));
  } catch {}
}

function restore(control) {
  const value = recalled(control.name);
  if (value === null || (control.options && ![...control.options].some(o => o.value === value))) return;
  control[control.type === "checkbox" ? "checked" : "value"] = value;
}

const filter = document.getElementById("filter");
const textOf = node => [...node.querySelectorAll("th, td, summary")].map(cell => cell.textContent).join(" ");
// A word may match the row, or the headings of its table.
const filtered = [...document.querySelectorAll(".scroll tbody tr, details.system")].map(row => {
  const head = row.closest("table")?.tHead;
  return {row, text: `${textOf(row)} ${head ? (head.text ??= textOf(head)) : ""}`.toLowerCase()};
});

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  document.body.classList.toggle("filtered", words.length > 0);
  for (const {row, text} of filtered) row.hidden = !words.every(word => text.includes(word));
  const shown = filtered.filter(({row}) => !row.hidden).length;
  document.getElementById("filter-count").textContent =
    words.length ? `${shown} of ${filtered.length} rows match “${filter.value.trim()}”` : "";
}

filter.addEventListener("input", () => {
  // Rows above the reader come and go, so the heading that they are at is held in place.
  const headings = [...document.querySelectorAll("h1, h2, h3")];
  const anchor = headings.findLast(each => each.getBoundingClientRect().top < innerHeight / 2) ?? headings[0];
  const before = anchor.getBoundingClientRect().top;
  remember(filter);
  applyFilter();
  const short = scrollY + anchor.getBoundingClientRect().top - before + innerHeight - document.body.offsetHeight;
  document.documentElement.style.paddingBottom = `${Math.max(short, 0)}px`;
  scrollBy(0, anchor.getBoundingClientRect().top - before);
});
restore(filter);
applyFilter();

const PORTRAIT = 680, LANDSCAPE = 940;  // pixels between the margins of A4 and Letter paper
let opened = [];
addEventListener("beforeprint", () => {
  opened = [...document.querySelectorAll("details.printed:not([open])")];
  opened.forEach(details => details.open = true);
  for (const table of document.querySelectorAll(".scroll table")) {
    table.style.width = "min-content";
    const wide = table.closest(".sheet")?.classList.toggle("wide", table.offsetWidth > 1.5 * PORTRAIT);
    table.style.setProperty("--fit", Math.min(1, (wide ? LANDSCAPE : PORTRAIT) / table.offsetWidth));
    table.style.width = "";
  }
});
addEventListener("afterprint", () => opened.forEach(details => details.open = false));
