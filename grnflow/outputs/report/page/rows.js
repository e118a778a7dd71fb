// Choosing and ordering a table's rows. Tabulator is given only the page of them that it shows.

const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
};

/** A number as people type it, with a decimal comma or as the page shows it; NaN if it is none. */
const typedNumber = (text) =>
  Number(
    text
      .trim()
      .replace(/^(-?[1-9]\d{0,2}),(\d{3})$/, "$1$2")
      .replace(",", ".") || NaN,
  );

/** A test of rows, from what was typed under a heading: a limit such as `< 0.01`, or any text. */
function cellTest(column, typed) {
  const text = typed.replace("≤", "<=").replace("≥", ">=").replace("−", "-").trim().toLowerCase();
  const [, comparison, number] = text.match(/^([<>]=?|=)(.*)/) ?? [];
  if (column.kind === "number" && comparison) {
    const [passes, limit] = [COMPARISONS[comparison], typedNumber(number)];
    return (row) => column.cells[row] !== null && passes(column.cells[row], limit);
  }
  const wanted = typedNumber(text);
  if (column.kind === "number" && !Number.isNaN(wanted)) {
    const isShown = (row) => typedNumber(formatNumber(column.cells[row])) === wanted;
    return (row) => column.cells[row] === wanted || isShown(row);
  }
  const id = (row) => (column.kind === "gene" ? genes.id[column.cells[row]] : "");
  return (row) => `${formatCell(column, row, Infinity)} ${id(row)}`.toLowerCase().includes(text);
}

function geneTest(table, text) {
  const wanted = new Set(findGenes(text));
  const columns = table.columns.filter(({ kind }) => kind === "gene");
  return (row) => columns.some(({ cells }) => wanted.has(cells[row]));
}

/** So that `gene2` comes before `Gene10`. A collator would take several times as long. */
const alphabetical = (text) => text.toLowerCase().replace(/\d+/g, (run) => run.padStart(12, "0"));

/** A number for each row, or null for a blank: the value, or the text's place in the alphabet. */
function sortKeys(table, column) {
  if (column.kind === "number" || column.kind === "flag") return column.cells;
  const texts = table.rows.map((row) => formatCell(column, row));
  const keys = new Map([...new Set(texts)].map((text) => [text, alphabetical(text)]));
  const places = new Map([...keys.values()].sort().map((key, at) => [key, at]));
  keys.forEach((key, text) => keys.set(text, places.get(key)));
  return texts.map((text) => (text ? keys.get(text) : null));
}

/** Blanks come last either way. */
function sorted(table, rows, column, direction) {
  const keys = (column.keys ??= sortKeys(table, column));
  const [filled, blank] = [true, false].map((has) =>
    rows.filter((r) => (keys[r] !== null) === has),
  );
  return filled.sort((a, b) => direction * (keys[a] - keys[b])).concat(blank);
}
