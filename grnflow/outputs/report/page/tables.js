// The shortlists, and the tables in their widget.

const PAGE_ROWS = 15;
const SHEETS = Object.values(tables);

/** The column of the genes that a table's rows are about, if it has one. */
const subjectOf = ({ columns }) =>
  columns.find(({ name, kind }) => kind === "gene" && ["source", "gene"].includes(name));

/** Show the pair or the gene that a row stands for. */
function openRow(table, row) {
  const gene = subjectOf(table)?.cells[row] ?? -1;
  if (gene < 0) return;
  if (!table.hasPairs || table.cells.target[row] < 0) return select({ gene });
  const pair = [table.cells.source[row], table.cells.target[row]];
  select({ pair, edge: table === tables.edges ? row : rowsOfPair(tables.edges, ...pair)[0] });
}

/** A few rows. Unlike the widget, they fold to fit a phone or a sheet of paper. */
function plainTable(table, rows, columns) {
  const header = (column) =>
    element("th", { className: column.kind, title: column.text }, headingOf(column));
  const cell = (column, row) => {
    const made = element("td", { className: column.kind }, cellContent(column, row));
    made.dataset.heading = headingOf(column);
    return made;
  };
  const line = (row) => {
    const opens = subjectOf(table) && { className: "opens", onclick: () => openRow(table, row) };
    return element(
      "tr",
      opens,
      columns.map((column) => cell(column, row)),
    );
  };
  const head = element("thead", {}, element("tr", {}, columns.map(header)));
  return element("table", {}, head, element("tbody", {}, rows.map(line)));
}

function showShortlists() {
  const card = ({ title, table: name, rows, columns: names }) => {
    const columns = names.map((column) => columnOf(tables[name], column));
    const heading = element(
      "h2",
      {},
      title,
      button("See all", () => openTable(tables[name], "")),
    );
    const parts = [heading, plainTable(tables[name], rows, columns), glossary(columns)];
    return element("section", { className: "card" }, parts);
  };
  byId("shortlists").append(...data.shortlists.map(card));
}

let sheet; // the open table: {table, widget, rows}

/** Answers the widget's request for a page, and says what is shown. */
function pageOfRows(table, { page, size, sort = [], filter = [] }) {
  const column = (field) => table.columns[field.slice(1)];
  const gene = byId("sift").value.trim();
  const tests = filter.map(({ field, value }) => cellTest(column(field), value));
  if (gene) tests.push(geneTest(table, gene));
  let rows = table.rows.filter((row) => tests.every((test) => test(row)));
  for (const { field, dir } of sort) rows = sorted(table, rows, column(field), dir === "asc" || -1);
  const shown = rows.slice((page - 1) * size, page * size);
  if (sheet.table === table) {
    const said = filter.map(({ field, value }) => `${headingOf(column(field))} ${value}`);
    sheet.rows = rows;
    byId("rows").value = account(table, rows, gene ? [`gene ${gene}`, ...said] : said);
    const part = note(`${count(shown.length)} of those rows are printed.`);
    byId("printed").replaceChildren(plainTable(table, shown, table.columns), part);
  }
  return { last_page: Math.ceil(rows.length / size) || 1, data: shown.map((row) => ({ row })) };
}

function account({ name, rows: held, total }, rows, filters) {
  const matches = `${count(rows.length)} of ${counted(held.length, "row")} match`;
  const lacking = ` The page holds ${count(held.length)} of the ${count(total)} in ${name}.tsv.`;
  const said = filters.length ? `Filtered by ${filters.join(", ")}: ${matches}` : "";
  return `${said || counted(held.length, "row")}.${held.length < total ? lacking : ""}`;
}

function showTable(table) {
  const definition = (column, at) => ({
    field: `c${at}`,
    titleFormatter: () => element("span", { title: column.text }, headingOf(column)),
    formatter: (cell) => cellContent(column, cell.getData().row),
    headerFilter: "input",
    headerFilterPlaceholder: column.kind === "number" && column.name !== "sign" ? "< or >" : "",
    hozAlign: column.kind === "number" ? "right" : "left",
    frozen: at === 0,
    minWidth: 70,
    maxInitialWidth: 320,
  });
  sheet?.widget.destroy();
  sheet = { table, rows: table.rows };
  sheet.widget = new Tabulator(byId("table").appendChild(element("div")), {
    columns: table.columns.map(definition),
    ajaxURL: "page",
    ajaxRequestFunc: async (_url, _config, wanted) => pageOfRows(table, wanted),
    ...{ paginationMode: "remote", sortMode: "remote", filterMode: "remote", dataLoader: false },
    ...{ pagination: true, paginationSize: PAGE_ROWS, paginationSizeSelector: [15, 50, 200] },
    ...{ layout: "fitDataFill", renderVertical: "basic", columnHeaderSortMulti: false },
    ...{ headerFilterLiveFilterDelay: 150, placeholder: "No row matches." },
  });
  sheet.widget.on("rowClick", (_event, row) => openRow(table, row.getData().row));
  byId("table").replaceChildren(sheet.widget.element);
  byId("table").className = subjectOf(table) ? "opens" : "";
  byId("about").textContent = `${table.name}.tsv. ${table.about}`;
  byId("meanings").replaceChildren(glossary(table.columns));
  [...byId("tabs").children].forEach((tab, at) => (tab.ariaPressed = SHEETS[at] === table));
}

function openTable(table, gene) {
  byId("sift").value = gene;
  showTable(table);
  byId("tables").scrollIntoView();
}

function showTables() {
  byId("tabs").append(...SHEETS.map((table) => button(table.name, () => showTable(table))));
  byId("sift").oninput = () => sheet.widget.setPage(1);
  byId("clear").onclick = () => openTable(sheet.table, "");
  byId("download").onclick = () => saveTable(sheet.table, sheet.rows);
  byId("copy-rows").onclick = (event) => copy(tableText(sheet.table, sheet.rows), event);
  showTable(tables.edges ?? tables.leads ?? SHEETS[0]);
}
