"use strict";

const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

// A cell sorts by its own text, without the notes below it.
function sortKey(cell, isNumber) {
  const text = cell.firstChild?.nodeValue ?? "";
  if (!isNumber) return text;
  const number = /[\d.]+/.exec(text);
  return number ? Number(number[0]) : -1;
}

function makeSortable(table, rows) {
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    const isNumber = header.classList.contains("number");
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const before = header.getAttribute("aria-sort");
      const descends = before ? before === "ascending" : isNumber;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", descends ? "descending" : "ascending");
      const compare = isNumber ? (a, b) => a - b : collator.compare;
      const keyed = rows.map((row) => ({ row, key: sortKey(row.cells[header.cellIndex], isNumber) }));
      keyed.sort((a, b) => compare(a.key, b.key) * (descends ? -1 : 1));
      const body = document.createElement("tbody");
      table.tBodies[0].remove();
      keyed.forEach(({ row }) => body.append(row));
      table.append(body);
    });
  }
}

// A row stays if it has every word of the query.
function makeFilterable(filter, rows) {
  const textOf = (cell) => `${cell.textContent} ${cell.title}`.toLowerCase();
  const texts = rows.map((row) => [...row.cells].map(textOf).join(" "));
  const input = filter.querySelector("input");
  const output = filter.querySelector("output");
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => (row.hidden = !words.every((word) => texts[index].includes(word))));
    const shown = rows.filter((row) => !row.hidden).length;
    // The page supplies the words, so that this script is the same in every language.
    const result = output.dataset.template.replace("{shown}", shown).replace("{total}", rows.length);
    output.value = input.value ? result : "";
  });
  filter.hidden = false;
}

for (const table of document.querySelectorAll("table.sortable")) {
  const rows = [...table.tBodies[0].rows];
  makeSortable(table, rows);
  if (rows.length > 3) makeFilterable(table.closest("section").querySelector(".filter"), rows);
}
