// Makes the tables sortable and lists the sections.
"use strict";

/**
 * Sorts figures from the highest and text from A, then the other way. Undefined figures come last.
 * @param {HTMLTableElement} table
 */
function makeSortable(table) {
  const heads = [...table.rows[0].cells];
  const body = table.tBodies[0];
  const alphabet = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => {
    head.addEventListener("click", () => {
      const rows = [...body.rows].map((row) => {
        const cell = row.cells[column];
        return { row, value: Number(cell.dataset.value), text: cell.textContent };
      });
      const figures = rows.some(({ value }) => !isNaN(value));
      const descending = head.ariaSort ? head.ariaSort === "ascending" : figures;
      const sign = descending ? -1 : 1;
      rows.sort((a, b) =>
        figures
          ? Number(isNaN(a.value)) - Number(isNaN(b.value)) || sign * (a.value - b.value)
          : sign * alphabet.compare(a.text, b.text),
      );
      for (const other of heads) other.ariaSort = null;
      head.ariaSort = descending ? "descending" : "ascending";
      for (const { row } of rows) body.append(row);
    });
  });
}

document.querySelectorAll("table").forEach(makeSortable);
for (const section of document.querySelectorAll("section")) {
  const textContent = section.dataset.name;
  if (textContent) document.querySelector("nav")?.append(Object.assign(document.createElement("a"), { href: "#" + section.id, textContent }));
}
// Paper gets the explanations, and of the long tables only those that the reader has opened.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => (details.open ||= details.querySelector(".notes") !== null)));
