// Small pieces of the data as text and as elements. Users' text only ever becomes text nodes.

const STYLE = getComputedStyle(document.body);
const colour = (name) => STYLE.getPropertyValue(`--${name}`).trim();
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const UNEXPLAINED = "The engine does not say what this means.";
const SIGNS = { 1: "positive", 0: "neither", "-1": "negative" };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

const note = (...words) => element("p", { className: "muted" }, ...words);
const button = (label, onclick) => element("button", { onclick }, label);
const isProbability = (name) => /^[pq]_/.test(name);

const ruler = element("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px Arial, sans-serif`;
  return ruler.measureText(text).width;
}

function formatNumber(value) {
  if (value === null) return "";
  const size = Math.abs(value);
  if (size >= 1e308) return value > 0 ? "∞" : "−∞";
  if (size >= 1e9 || (size > 0 && size < 0.001)) return value.toExponential(1);
  if (Number.isInteger(value) || size >= 999.5) return count(Math.round(value) || 0);
  return value.toPrecision(3);
}

/** A cell of a list holds its number of genes, then the first of them. */
const listed = ([size, ...first], names, most = Infinity) =>
  first
    .slice(0, most)
    .map((gene) => names[gene])
    .join(", ") + more(size, first.length, most);
const more = (size, ...shown) =>
  size > Math.min(...shown) ? ` and ${count(size - Math.min(...shown))} more` : "";

function formatCell({ name, kind, cells, values }, row, mostGenes = 3) {
  const value = cells[row];
  if (value === null) return "";
  if (kind === "gene") return genes.name[value] ?? "";
  if (kind === "genes") return listed(value, genes.name, mostGenes);
  if (kind === "flag") return value ? "yes" : "no";
  if (kind === "text") return Object.hasOwn(values, value) ? value.replaceAll("_", " ") : value;
  if (name === "sign") return SIGNS[value] ?? "";
  return value === 0 && isProbability(name) ? "≈ 0" : formatNumber(value);
}

const headingOf = ({ name, heading }) =>
  heading || name.replace(/(^|_)([pq])_value/, "$1$2-value").replaceAll("_", " ");
const valueMeaning = ({ cells, values }, row) =>
  Object.hasOwn(values, cells[row]) ? values[cells[row]] : "";

/** Namesakes have their id in their name, and genes without a symbol go by it. */
const needsId = (gene) =>
  genes.name[gene] === genes.symbol[gene] && genes.name[gene] !== genes.id[gene];

function geneButton(gene) {
  const onclick = (event) => {
    event.stopPropagation();
    select({ gene });
  };
  const className = known.has(gene) ? "gene known" : "gene";
  return element("button", { onclick, className, title: genes.id[gene] }, genes.name[gene]);
}

function cellContent(column, row) {
  const value = column.cells[row];
  if (column.kind !== "gene" || value < 0) {
    const title = column.kind === "genes" ? formatCell(column, row, 40) : valueMeaning(column, row);
    return element("span", { title }, formatCell(column, row));
  }
  const hasId = column.name === "gene" && needsId(value);
  const id = hasId && element("span", { className: "id" }, genes.id[value]);
  return element("span", {}, geneButton(value), id);
}

/** What each column means, and each value that it takes. */
function glossary(columns) {
  const entry = (column) => {
    const isUsed = ([value]) => column.cells.some((cell) => `${cell}` === value);
    const values = Object.entries(column.values).filter(isUsed);
    const item = ([value, text]) =>
      element("li", {}, column.name === "sign" ? "" : `${value.replaceAll("_", " ")}: `, text);
    const text = column.text || UNEXPLAINED;
    return [
      element("dt", {}, headingOf(column)),
      element("dd", {}, text, element("ul", {}, values.map(item))),
    ];
  };
  const summary = element("summary", {}, "What the columns mean");
  const mark = known.size > 0 && note("Known regulators are underlined in orange.");
  return element(
    "details",
    { className: "glossary" },
    summary,
    element("dl", {}, columns.map(entry)),
    mark,
  );
}
