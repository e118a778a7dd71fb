// Puts the page together: selection, search and the buttons.

const graph = tables.edges ? createGraph() : null;
let selected = {};

/** The gene whose neighbourhood shows a selection; none for the overview. */
function centreFor({ edge, pair, gene }) {
  if (edge !== undefined) return graph.$id(`e${edge}`).nonempty() ? centre : edges.target[edge];
  return pair ? pair[1] : gene;
}

/** Show `{edge}`, `{pair}`, `{gene}`, `{matches}` or nothing, in both the network and its panel. */
function select(selection, reveals = true) {
  selected = selection;
  if (graph && centreFor(selection) !== centre) draw(centreFor(selection));
  if (graph) highlight(selection);
  showDetails(selection);
  if (reveals) byId(innerWidth > 900 ? "network" : "details").scrollIntoView();
}

/** A dropped gene's exact name outranks the parts of other names. */
function search(text) {
  const isNamed = (names) => names.some((name) => name.toLowerCase() === text.toLowerCase());
  const isDropped = data.dropped.some((entry) => isNamed(entry.slice(0, 2)));
  const matches = findGenes(text).filter(
    (gene) => !isDropped || isNamed([genes.id[gene], genes.symbol[gene]]),
  );
  if (!text) select({});
  else select(matches.length === 1 ? { gene: matches[0] } : { matches, text });
}

function redraw(gene) {
  draw(gene);
  highlight(selected);
  showDetails(selected);
}

function addControls() {
  addFilters(() => {
    applyFilters();
    showDetails(selected);
  });
  byId("overview").onclick = () => redraw();
  byId("reset").onclick = () => {
    limits.forEach(({ reset }) => reset());
    redraw(centre);
  };
  byId("save-picture").onclick = () =>
    save("network.png", graph.png({ output: "blob", bg: "#fff", scale: 3 }));
  byId("save-edges").onclick = () =>
    saveTable(
      tables.edges,
      graph
        .edges()
        .not(".hidden")
        .map((edge) => edge.data("row"))
        .sort((a, b) => a - b),
    );
}

showShortlists();
showTables();
offerFigures();
if (graph) {
  addControls();
  draw();
}
showDetails({});
byId("search").oninput = (event) => search(event.target.value.trim());
byId("copy").onclick = (event) => copy(byId("paragraph").innerText, event);
document.body.dataset.ready = true;
