// One gene's drawing: its regulators above, its targets below, and undirected links beside it.

const MOST_ON_A_SIDE = 300;
const [ROW_HEIGHT, GAP, BAND_TITLE, DISTANCE] = [24, 7, 16, 46];

function sizedNode(gene) {
  const label = shortened(genes.name[gene]);
  return { gene, label, width: Math.max(textWidth(label, data.drawing.labelSize) + 13, 26) };
}

/** A side's genes in centred rows, within a band whose corner is at (0, 0). */
function block(gene, { side, title, rows, total }) {
  const shown = rows.slice(0, MOST_ON_A_SIDE);
  const nodes = [...new Set(shown.map((row) => otherEnd(edges, row, gene)))].map(sizedNode);
  const length = (line) => line.reduce((sum, node) => sum + node.width + GAP, GAP);
  const room = Math.max(260, Math.sqrt(length(nodes) * ROW_HEIGHT * 3));
  const lines = [[]];
  for (const node of nodes) {
    if (length([...lines.at(-1), node]) > room) lines.push([]);
    lines.at(-1).push(node);
  }
  const width = Math.max(150, ...lines.map(length));
  lines.forEach((line, at) =>
    line.forEach((node, place) => {
      node.x = (width - length(line)) / 2 + length(line.slice(0, place)) + node.width / 2;
      node.y = (side === "targets" ? 0 : BAND_TITLE) + (at + 0.5) * ROW_HEIGHT;
    }),
  );
  const name = `${title} (${shown.length < total ? `${shown.length} of ` : ""}${count(total)})`;
  return { name, side, nodes, rows: shown, width, height: BAND_TITLE + lines.length * ROW_HEIGHT };
}

function neighbourhood(gene) {
  const [above, below, beside] = neighbours(gene).map((side) => block(gene, side));
  const reach = Math.max(...[above, below].map(({ rows, width }) => rows.length && width / 2), 40);
  Object.assign(above, { left: -above.width / 2, top: -DISTANCE - above.height });
  Object.assign(below, { left: -below.width / 2, top: DISTANCE });
  Object.assign(beside, { left: reach + 2 * GAP, top: -beside.height / 2 });
  const blocks = [above, below, beside].filter(({ rows }) => rows.length);
  const placed = blocks.flatMap(({ nodes, left, top }) =>
    nodes.map((node) => ({ ...node, x: left + node.x, y: top + node.y })),
  );
  const nodes = [{ ...sizedNode(gene), x: 0, y: 0 }, ...placed];
  return {
    nodes: [...new Map(nodes.map((node) => [node.gene, node])).values()], // a mutual pair is on two sides
    edges: blocks.flatMap(({ rows }) => rows.map((row) => ({ row, stroke: 0.9, bends: [] }))),
    bands: blocks.map(({ name, side, left, top, width, height }) => {
      return {
        name,
        left,
        right: left + width,
        top,
        bottom: top + height,
        classes: `side ${side}`,
      };
    }),
  };
}
