// The interactive network: the figure's drawing, or one gene's neighbourhood.

const PADDING = 24;
const hasArrows = edges.directed?.includes(true);

function graphElements({ nodes, edges: drawn, bands }) {
  const places = new Map(nodes.map((node) => [node.gene, node]));
  const start = Math.min(...nodes.map((node) => node.x - node.width / 2)) - 54;
  const end = Math.max(...nodes.map((node) => node.x + node.width / 2)) + 10;
  const band = ({ name, top, bottom, left = start, right = end, classes = "layer" }) => ({
    classes: `band ${classes}`,
    data: { id: name, width: right - left, height: bottom - top },
    position: { x: (left + right) / 2, y: (top + bottom) / 2 },
    locked: true,
  });
  const gene = ({ x, y, ...node }) => {
    const side = 1 - 10 / node.width;
    const outline = [side, -1, 1, 0, side, 1, -side, 1, -1, 0, -side, -1];
    const classes = [
      "gene",
      tables.genes.cells.role[node.gene],
      known.has(node.gene) ? "known" : "new",
    ];
    const [id, shade] = [`g${node.gene}`, genes.shade[node.gene]];
    return { classes, data: { ...node, id, shade, outline }, position: { x, y } };
  };
  const edge = ({ row, stroke, bends }) => {
    const [source, target, directed, sign] = ["source", "target", "directed", "sign"].map(
      (name) => edges[name][row],
    );
    return {
      classes: bends.length ? "bent" : "",
      data: {
        ...{ id: `e${row}`, source: `g${source}`, target: `g${target}`, row, stroke },
        ...controlPoints(places.get(source), places.get(target), bends),
        colour: colour(`sign${sign}`),
        head: directed ? (sign < 0 ? "tee" : "triangle") : "none",
        line: hasArrows && !directed ? "dashed" : "solid",
      },
    };
  };
  return [...bands.map(band), ...nodes.map(gene), ...drawn.map(edge)];
}

/** Points as Cytoscape.js takes them: how far along the edge each lies, and how far beside it. */
function controlPoints(from, to, points) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  return {
    along: points.map(([x, y]) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
    beside: points.map(([x, y]) => ((y - from.y) * dx - (x - from.x) * dy) / length),
  };
}

function graphStyle({ nodeHeight, labelSize, opacity }) {
  const text = {
    "font-family": "Arial, Helvetica, sans-serif",
    "font-size": labelSize,
    "text-valign": "center",
  };
  const rules = {
    ".gene": {
      ...text,
      label: "data(label)",
      color: colour("ink"),
      width: "data(width)",
      height: nodeHeight,
      shape: "rectangle",
      "background-color": "data(shade)",
      "border-color": colour("muted"),
      "border-width": 0.6,
    },
    ".source": { shape: "round-rectangle", "corner-radius": `${nodeHeight / 2}px` },
    ".both": { shape: "polygon", "shape-polygon-points": "data(outline)" },
    ".known": { "border-color": colour("known"), "border-width": 2.2 },
    ".gene[?start]": { "outline-width": 1.3, "outline-color": colour("ink") },
    ".band": {
      ...text,
      label: "data(id)",
      color: colour("muted"),
      "font-weight": "bold",
      width: "data(width)",
      height: "data(height)",
      shape: "rectangle",
      "background-color": colour("band"),
      "z-compound-depth": "bottom",
      events: "no",
    },
    ".layer": { "text-halign": "left", "text-margin-x": 40 },
    ".side": { "text-valign": "top", "text-margin-y": 12 },
    ".targets": { "text-valign": "bottom", "text-margin-y": -12 },
    edge: {
      "curve-style": "straight",
      width: "data(stroke)",
      "line-color": "data(colour)",
      "line-opacity": opacity,
      "line-style": "data(line)",
      "line-dash-pattern": [4, 2.5],
      "target-arrow-shape": "data(head)",
      "target-arrow-color": "data(colour)",
      "arrow-scale": 0.6,
    },
    ".bent": {
      "curve-style": "unbundled-bezier",
      "edge-distances": "node-position",
      "control-point-weights": "data(along)",
      "control-point-distances": "data(beside)",
    },
    ".gene.faded, .gene.bare": { opacity: 0.25 },
    "edge.faded": { "line-opacity": 0.07 },
    "edge.lit": { "line-opacity": 1, width: 1.5, "z-index": 1 },
    ".gene.chosen": {
      "outline-width": 2,
      "outline-color": colour("accent"),
      "outline-offset": 1,
      opacity: 1,
    },
    ".hidden": { display: "none" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

let centre; // the gene whose neighbourhood is drawn, if it is not the overview

function createGraph() {
  const container = byId("graph");
  const settings = { autounselectify: true, minZoom: 0.1, maxZoom: 6 };
  const graph = cytoscape({ container, style: graphStyle(data.drawing), ...settings });
  const zoomBy = (factor) => () => {
    const renderedPosition = { x: graph.width() / 2, y: graph.height() / 2 };
    graph.zoom({ level: graph.zoom() * factor, renderedPosition });
  };
  byId("zoom-in").onclick = zoomBy(1.4);
  byId("zoom-out").onclick = zoomBy(1 / 1.4);
  const leaveScrollingToThePage = (event) =>
    event.ctrlKey || event.metaKey || event.stopPropagation();
  container.parentNode.addEventListener("wheel", leaveScrollingToThePage, true);
  graph.on("tap", ({ target }) => {
    if (target === graph) select({ gene: centre }, false);
    else select(target.isEdge() ? { edge: target.data("row") } : { gene: target.data("gene") });
  });
  return graph;
}

/** Draw a gene's neighbourhood or, without one, the overview; with every gene in its place. */
function draw(gene) {
  centre = gene;
  graph.elements().remove();
  graph.add(graphElements(gene === undefined ? data.drawing : neighbourhood(gene)));
  graph.resize().fit(PADDING);
  graph.zoom(Math.min(graph.zoom(), 1.9)).center();
  byId("overview").hidden = gene === undefined;
  document.querySelector(".key li:last-child").hidden = gene !== undefined; // the key to widths
  applyFilters();
}

function applyFilters() {
  const [drawn, said] = [graph.edges(), activeLimits().join(" and ")];
  const kept = drawn.filter((edge) => passes(edge.data("row")));
  graph.batch(() => {
    graph.elements().removeClass("hidden bare");
    drawn
      .difference(kept)
      .addClass("hidden")
      .connectedNodes()
      .difference(kept.connectedNodes())
      .addClass("bare");
  });
  const { rows, total } = tables.edges;
  const whole = centre === undefined ? total : degree(centre);
  const subject = centre === undefined ? "The network" : `Around ${genes.name[centre]}`;
  const part = drawn.length < whole ? `the strongest ${count(drawn.length)} of ` : "";
  const passing = `${count(kept.length)} of these pass, and ${count(rows.filter(passes).length)}`;
  const filtered = ` Filtered by ${said}: ${passing} of all ${count(rows.length)} on this page.`;
  byId("shown").value = `${subject}: ${part}${counted(whole, "edge")}.${said && filtered}`;
  byId("shown").className = said ? "warning" : "muted";
  byId("nothing").hidden = kept.nonempty() || drawn.empty();
}

/** The drawn edges of the path that starts at a gene, if one does. */
function pathFrom(gene) {
  const { source, target } = tables.paths?.cells ?? {};
  const between = (row) => graph.$id(`g${source[row]}`).edgesWith(graph.$id(`g${target[row]}`));
  return rowsWith(tables.paths, "start", gene).reduce(
    (path, row) => path.union(between(row)),
    graph.collection(),
  );
}

/** Bring a selection to the fore, and fade the rest. */
function highlight({ edge, gene, matches = [gene] }) {
  const wanted = new Set(matches);
  const chosen = graph.nodes(".gene").filter((node) => wanted.has(node.data("gene")));
  let lit = graph.$id(`e${edge}`);
  if (gene !== undefined && centre === undefined)
    lit = chosen.connectedEdges().union(pathFrom(gene));
  const kept = chosen.union(lit).union(lit.connectedNodes());
  const fades = kept.nonempty() && (gene === undefined || gene !== centre);
  graph.batch(() => {
    graph.elements().removeClass("faded lit chosen");
    if (fades) graph.elements().difference(kept).addClass("faded");
    lit.addClass("lit");
    chosen.addClass("chosen");
  });
}
