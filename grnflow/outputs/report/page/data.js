// The page's data: its tables, column by column, and its genes.

const byId = (id) => document.getElementById(id);

function unpacked(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

const [data, levels] = await Promise.all([
  unpacked("data").json(),
  unpacked("levels").arrayBuffer(),
]);
const { genes, tables } = data;
const range = (length) => Array.from({ length }, (_, at) => at);

// `cells` holds a table's columns by name, and `rows` the numbers of its rows.
for (const [name, table] of Object.entries(tables)) {
  table.name = name;
  table.cells = Object.fromEntries(table.columns.map(({ name, cells }) => [name, cells]));
  table.rows = range(table.columns[0]?.cells.length ?? 0);
  table.hasPairs = ["source", "target"].every((end) => columnOf(table, end)?.kind === "gene");
}

const edges = tables.edges?.cells ?? {};
const known = new Set(genes.known);

function columnOf(table, name) {
  return table.columns.find((column) => column.name === name);
}

/** The rows of a table, if there is one, that have a value in a column. */
function rowsWith(table, name, value) {
  return table?.cells[name] ? table.rows.filter((row) => table.cells[name][row] === value) : [];
}

/** The rows of a table of pairs that have a gene at either end. */
function holding({ rows, cells }, gene) {
  return rows.filter((row) => cells.source[row] === gene || cells.target[row] === gene);
}

/** The rows that join two genes: this way round first, then the other. */
function rowsOfPair(table, source, target) {
  const along = (from, to) =>
    rowsWith(table, "source", from).filter((row) => table.cells.target[row] === to);
  return table?.hasPairs ? [...along(source, target), ...along(target, source)] : [];
}

const SIDES = { regulators: "Regulators", targets: "Targets", undirected: "Direction unknown" };
const otherEnd = ({ source, target }, row, gene) => (source[row] === gene ? target : source)[row];
const degree = (gene) =>
  Object.keys(SIDES).reduce((sum, side) => sum + tables.genes.cells[side][gene], 0);

/** A gene's edges on this page by side, strongest first, with their number in the whole network. */
function neighbours(gene) {
  const own = { regulators: [], targets: [], undirected: [] };
  for (const row of tables.edges ? holding(tables.edges, gene) : []) {
    const side = edges.source[row] === gene ? "targets" : "regulators";
    own[edges.directed[row] ? side : "undirected"].push(row);
  }
  return Object.entries(own).map(([side, rows]) => {
    return { side, title: SIDES[side], rows, total: tables.genes.cells[side][gene] };
  });
}

/** Those of the items with a name that holds some text; the exact matches, if there are any. */
function matching(items, namesOf, text) {
  const wanted = text.trim().toLowerCase();
  const having = (test) => items.filter((item) => namesOf(item).some((n) => test(n.toLowerCase())));
  const exact = having((name) => name === wanted);
  return exact.length ? exact : having((name) => name.includes(wanted));
}

const findGenes = (text) =>
  matching(tables.genes.rows, (at) => [genes.id[at], genes.symbol[at], genes.name[at]], text);
