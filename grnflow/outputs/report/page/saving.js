// Getting things out: tables as text, and pictures as files.

function save(name, blob) {
  const download = `${data.name} ${name}`.replace(/[^\p{L}\p{N}.-]+/gu, "_");
  element("a", { download, href: URL.createObjectURL(blob) }).click();
}

/** Unlike navigator.clipboard, this works wherever the file is served. */
function copy(text, { target }) {
  const oncopy = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", oncopy, { once: true });
  const label = (target.dataset.label ??= target.textContent);
  target.textContent = document.execCommand("copy") ? "Copied" : "Not allowed";
  setTimeout(() => (target.textContent = label), 1500);
}

/** As in the result's own files, a spreadsheet is kept from running text as a formula. */
function textCell(text) {
  const guarded = /^'*[=+\-@\t\r]./.test(text) ? `'${text}` : text;
  return /[\t"\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** Rows as tab-separated text, with genes by id and, in the last columns, by symbol. */
function tableText(table, rows) {
  const ofGenes = table.columns.filter(({ kind }) => kind.startsWith("gene"));
  const hasSymbols = genes.symbol.some((symbol, at) => symbol !== genes.id[at]);
  const bySymbol = (hasSymbols ? ofGenes : []).map((column) => {
    const name = column.name === "gene" ? "symbol" : `${column.name}_symbol`;
    return { ...column, name, names: genes.symbol };
  });
  const columns = [...table.columns, ...bySymbol];
  const cell = ({ kind, cells, names = genes.id }, row) => {
    if (kind === "gene") return textCell(names[cells[row]] ?? "");
    if (kind === "genes") return textCell(listed(cells[row], names));
    if (kind === "text") return textCell(cells[row]);
    return `${cells[row] ?? ""}`.replace("1e+308", "inf");
  };
  const lines = rows.map((row) => columns.map((column) => cell(column, row)));
  return [columns.map(({ name }) => textCell(name)), ...lines]
    .map((l) => `${l.join("\t")}\n`)
    .join("");
}

/** The byte order mark tells Excel that it is UTF-8. */
const saveTable = (table, rows) =>
  save(`${table.name}.tsv`, new Blob(["\ufeff", tableText(table, rows)], { type: "text/plain" }));

/** Buttons that save a picture, given as the text of its SVG. */
function pictureButtons(name, svg) {
  const asPng = async () => {
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg())}` });
    await image.decode();
    const [width, height] = [3 * image.width, 3 * image.height];
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").drawImage(image, 0, 0, width, height);
    canvas.toBlob((blob) => save(`${name}.png`, blob));
  };
  const asSvg = () => save(`${name}.svg`, new Blob([svg()], { type: "image/svg+xml" }));
  return element(
    "p",
    { className: "actions" },
    button("Save PNG", asPng),
    button("Save SVG", asSvg),
  );
}

function offerFigures() {
  for (const figure of document.querySelectorAll("figure")) {
    const bytes = () => atob(figure.querySelector("img").src.split(",")[1]);
    const svg = () => new TextDecoder().decode(Uint8Array.from(bytes(), (c) => c.charCodeAt(0)));
    figure.append(pictureButtons(figure.dataset.name, svg));
  }
}
