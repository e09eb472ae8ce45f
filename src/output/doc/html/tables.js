// tables.js: sorting, search, and folding of trees. A long table shows its first rows.

const FIRST_ROWS = 12;
const FIRST_TREE_ROWS = 40;
const MORE_ROWS = 100;

class Table {
  constructor(figure) {
    const table = figure.querySelector("table");
    this.body = table.tBodies[0];
    this.headings = [...table.tHead.rows[0].cells];
    this.rows = [...this.body.rows];
    this.isTree = table.classList.contains("tree");
    this.firstRows = this.isTree ? FIRST_TREE_ROWS : FIRST_ROWS;
    this.limit = this.rows.length > this.firstRows + 5 ? this.firstRows : Infinity;
    this.words = [];
    this.addBars();
    if (this.isTree) this.addFolding();
    else if (this.rows.length > 1) this.addSorting();
    if (this.rows.length > 8) this.addSearch(figure);
    this.tally = html("span", { role: "status" });
    this.more = button({ class: "button" }, "Show more", () => {
      this.limit += MORE_ROWS;
      this.show();
    });
    this.footer = html("div", { class: "more" }, this.more, this.tally);
    figure.append(this.footer);
    this.show();
  }

  addBars() {
    this.headings.forEach((heading, column) => {
      const most = Number(heading.dataset.most);
      for (const { cells } of most > 0 && this.rows.length > 1 ? this.rows : []) {
        cells[column].classList.add("bar");
        cells[column].style.setProperty("--share", (cells[column].dataset.v ?? 0) / most);
      }
    });
  }

  addFolding() {
    this.rows.forEach((row, i) => {
      row.style.setProperty("--depth", Math.min(row.dataset.depth, 24));
      if (!(Number(this.rows[i + 1]?.dataset.depth) > Number(row.dataset.depth))) return;
      const name = row.cells[0].textContent;
      const fold = button({ class: "fold", "aria-expanded": true, "aria-label": name }, "", () => {
        fold.setAttribute("aria-expanded", !row.classList.toggle("folded"));
        this.show();
      });
      row.cells[0].prepend(fold);
    });
  }

  addSorting() {
    this.headings.forEach((heading, column) => {
      heading.replaceChildren(button({}, heading.textContent, () => this.sort(column)));
    });
  }

  addSearch(figure) {
    const title = figure.querySelector("h3")?.textContent ?? "the table";
    const input = html("input", { type: "search", placeholder: "Search", "aria-label": `Search ${title}` });
    input.addEventListener("input", () => {
      this.words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
      this.show();
    });
    figure.querySelector("figcaption").append(input);
  }

  // Numbers begin with the largest, and words with the first. What is unknown comes last.
  sort(column) {
    const heading = this.headings[column];
    const isNumeric = !heading.matches(".words, .path");
    const before = heading.getAttribute("aria-sort");
    const rising = before ? before === "descending" : !isNumeric;
    for (const each of this.headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
    const keyOf = ({ cells }) => (isNumeric ? cells[column].dataset.v : cells[column].textContent);
    const compare = isNumeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    const known = this.rows.filter((row) => keyOf(row) !== undefined);
    known.sort((a, b) => compare(keyOf(a), keyOf(b)) * (rising ? 1 : -1));
    this.rows = [...known, ...this.rows.filter((row) => keyOf(row) === undefined)];
    this.body.replaceChildren(...this.rows);
    this.show();
  }

  matching() {
    if (this.words.length) {
      const textOf = (row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      return this.rows.filter((row) => this.words.every((word) => textOf(row).includes(word)));
    }
    let foldedAt = Infinity;
    return this.rows.filter((row) => {
      const depth = Number(row.dataset.depth ?? 0);
      if (depth > foldedAt) return false;
      foldedAt = row.classList.contains("folded") ? depth : Infinity;
      return true;
    });
  }

  show() {
    const matching = this.matching();
    const shown = new Set(matching.slice(0, this.limit));
    for (const row of this.rows) row.hidden = !shown.has(row);
    this.more.hidden = shown.size === matching.length;
    this.footer.hidden = this.more.hidden && !this.words.length;
    const rows = this.words.length ? "rows that match" : "rows";
    this.tally.textContent = `${shown.size} of ${matching.length.toLocaleString("en")} ${rows}`;
  }
}

function setUpTables() {
  for (const figure of document.querySelectorAll("figure.table")) new Table(figure);
}
