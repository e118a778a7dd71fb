// The panel beside the network: a pair, a gene, or the matches of a search.

const FIRST_ITEMS = 12;
const OF_THE_PRIOR = /^in_prior$|^prior_targets$|^p_prior$|^p_activity$/;
const OF_EXPRESSION = /^expression_|correlation$/;
const subheading = (...words) => element("h4", {}, ...words);
const arrow = (row) => (edges.directed[row] ? (edges.sign[row] < 0 ? " ⊣ " : " → ") : " — ");

/** One row's cells, but for its own genes and blanks. Each opens to its meaning. */
function facts(table, row) {
  const fact = (column) => {
    const [size, ...first] = column.kind === "genes" ? column.cells[row] : [];
    const names = first.map((gene, at) => [at > 0 && ", ", geneButton(gene)]);
    const value = size ? [names, more(size, first.length)].flat() : formatCell(column, row);
    const line = [element("span", {}, headingOf(column)), element("span", {}, value)];
    const meaning = note(column.kind === "text" && valueMeaning(column, row));
    const made = element(
      "details",
      {},
      element("summary", {}, line),
      note(column.text || UNEXPLAINED),
    );
    made.dataset.column = `${table.name}.${column.name}`;
    return [made, meaning.textContent && meaning];
  };
  const columns = table.columns.filter(
    (column) => !["gene", "source", "target"].includes(column.name) && formatCell(column, row),
  );
  const side = (title, some) => element("div", {}, element("h5", {}, title), some.map(fact));
  const [prior, own] = [OF_THE_PRIOR, OF_EXPRESSION].map((names) =>
    columns.filter(({ name }) => names.test(name)),
  );
  const sides = prior.length && own.length ? [side("Prior", prior), side("Expression", own)] : [];
  const rest = columns.filter((column) => !sides.length || ![...prior, ...own].includes(column));
  return element(
    "div",
    { className: "facts" },
    element("div", { className: "sides" }, sides),
    rest.map(fact),
  );
}

/** Buttons that select something. A long list opens on request. */
function choices(items, describe) {
  const item = (each) => {
    const { selection, label, remark, isHidden } = describe(each);
    const said = isHidden ? `${remark}, hidden by the filter` : remark;
    const parts = [element("span", {}, label), element("span", { className: "muted" }, said)];
    const className = isHidden ? "filtered" : "";
    return element(
      "li",
      { className },
      element("button", { onclick: () => select(selection) }, parts),
    );
  };
  const list = element("ul", {}, items.slice(0, FIRST_ITEMS).map(item));
  const rest = button(`Show all ${count(items.length)}`, () => {
    list.replaceChildren(...items.map(item));
    rest.remove();
  });
  return element("div", { className: "choices" }, list, items.length > FIRST_ITEMS && rest);
}

function pairDetails({ pair, edge }) {
  const isEdge = edge !== undefined;
  const [source, target] = isEdge ? [edges.source[edge], edges.target[edge]] : pair;
  const [plot, { all, names }] = [scatterPlot(source, target), data.samples];
  const others = [...data.evidence, "comparison"].flatMap((name) => {
    const rows = rowsOfPair(tables[name], source, target);
    const isTurned = rows.length && tables[name].cells.source[rows[0]] !== source;
    return firstRow(`In ${name}.tsv${isTurned ? ", the other way round" : ""}`, tables[name], rows);
  });
  const isWhole = (tables.edges?.total ?? 0) === (tables.edges?.rows.length ?? 0);
  const standing = isWhole ? "Not an edge: this pair is unconfirmed." : "Not an edge on this page.";
  const svg = () => new XMLSerializer().serializeToString(plot);
  return [
    element("h3", {}, geneButton(source), isEdge ? arrow(edge) : " and ", geneButton(target)),
    !isEdge && element("p", { className: "warning" }, standing),
    isEdge && !passes(edge) && element("p", { className: "warning" }, "Hidden by the filter."),
    plot,
    element(
      "div",
      {},
      note(
        `Prepared expression in ${names.length < all ? `${names.length} of ` : ""}${count(all)} samples.`,
      ),
      pictureButtons(`${genes.name[source]} ${genes.name[target]}`, svg),
      isEdge && facts(tables.edges, edge),
      others,
    ),
  ];
}

function sideDetails(gene, { side, title, rows, total }) {
  const describe = (edge) => ({
    selection: { edge },
    label: genes.name[edges.source[edge]] + arrow(edge) + genes.name[edges.target[edge]],
    remark: `score ${formatNumber(edges.score[edge])}`,
    isHidden: !passes(edge),
  });
  const lacking = `This page lacks ${count(total - rows.length)} of them. All are in edges.tsv.`;
  const parts = [subheading(`${title} (${count(total)})`), rows.length < total && note(lacking)];
  return total > 0 && element("section", { id: `its-${side}` }, parts, choices(rows, describe));
}

/** The gene's pairs among the leads and the engine's evidence that are no edges, each once. */
function nearMisses(gene, sides) {
  const seen = new Set(sides.flatMap(({ rows }) => rows.map((row) => otherEnd(edges, row, gene))));
  const sources = data.evidence.map((name) => tables[name]).filter((table) => table?.hasPairs);
  const misses = sources.flatMap((table) =>
    holding(table, gene).flatMap((row) => {
      const [other, pair] = [
        otherEnd(table.cells, row, gene),
        [table.cells.source[row], table.cells.target[row]],
      ];
      const why = columnOf(table, "reason") ?? columnOf(table, "outcome");
      const miss = { selection: { pair }, label: pair.map((end) => genes.name[end]).join(" and ") };
      return seen.has(other)
        ? []
        : seen.add(other) && { ...miss, remark: why ? formatCell(why, row) : table.name };
    }),
  );
  const isCut = sources.some((table) => table.rows.length < table.total);
  const parts = [
    subheading(`Near misses (${count(misses.length)}${isCut ? " on this page" : ""})`),
  ];
  return (
    misses.length > 0 &&
    element(
      "section",
      { id: "its-misses" },
      parts,
      choices(misses, (miss) => miss),
    )
  );
}

const firstRow = (title, table, [row]) =>
  row === undefined ? [] : [subheading(title), facts(table, row)];

/** Its rows in the tables that describe regulators. */
function asRegulator(gene) {
  const { regulators, comparison, enrichment } = tables;
  const isRanked = (row) => data.ranksCandidates || regulators.cells.selected[row];
  const ranks = rowsWith(regulators, "gene", gene).filter(isRanked);
  const compared = rowsWith(comparison, "source", gene).filter(
    (r) => comparison.cells.kind[r] === "activity",
  );
  const sets = rowsWith(enrichment, "source", gene).slice(0, 5);
  const setColumns = ["gene_set", "description", "overlap", "q_value"].flatMap((name) =>
    sets.length ? (columnOf(enrichment, name) ?? []) : [],
  );
  return [
    ...firstRow("As a candidate regulator", regulators, ranks),
    ...firstRow("Its activity between the groups", comparison, compared),
    ...(sets.length
      ? [subheading("Its regulon's best gene sets"), plainTable(enrichment, sets, setColumns)]
      : []),
  ];
}

function geneDetails(gene) {
  const [sides, id] = [neighbours(gene), genes.id[gene]];
  const standing = degree(gene) ? `It has ${counted(degree(gene), "edge")}.` : "It has no edge.";
  const role = valueMeaning(columnOf(tables.genes, "role"), gene);
  const hasRows = (table) => table?.hasPairs && holding(table, gene).length;
  const ofPairs = ["edges", ...data.evidence].map((name) => tables[name]);
  const inTables = () => openTable(ofPairs.find(hasRows) ?? tables.genes, id);
  return [
    element(
      "h3",
      {},
      genes.name[gene],
      known.has(gene) && element("span", { className: "badge" }, "known"),
    ),
    note(needsId(gene) && `${id}. `, `${role} ${standing}`),
    ...sides.map((side) => sideDetails(gene, side)),
    ...asRegulator(gene),
    sides.every(({ rows, total }) => rows.length === total) && nearMisses(gene, sides),
    ...firstRow(
      "Its mean activity in the marked groups",
      tables.activities,
      rowsWith(tables.activities, "gene", gene),
    ),
    element("p", { className: "actions" }, button("Show its rows in the tables", inTables)),
  ];
}

function matchDetails({ matches, text }) {
  const describe = (gene) => ({
    selection: { gene },
    label: genes.name[gene],
    remark: counted(degree(gene), "edge"),
  });
  const dropped = matching(data.dropped, (entry) => entry.slice(0, 2), text).slice(0, FIRST_ITEMS);
  const why = ([id, symbol, reason]) =>
    note(
      `${symbol}${symbol === id ? "" : ` (${id})`} was dropped before the analysis, as a gene ${reason}.`,
    );
  if (!matches.length && !dropped.length) {
    return [
      element("h3", {}, "No such gene"),
      note(`No id or symbol in your matrix holds “${text}”.`),
    ];
  }
  const heading = matches.length ? `Matches: ${counted(matches.length, "gene")}` : "Not analysed";
  return [element("h3", {}, heading), ...dropped.map(why), choices(matches, describe)];
}

function introduction() {
  const [leads, hint] = [tables.leads?.cells, "Search for a gene, or click any gene, edge or row."];
  if (tables.edges)
    return [note(hint, " This is the edge with the highest score:"), ...pairDetails({ edge: 0 })];
  if (!leads) return [note(hint)];
  return [
    note(hint, " This is the best lead:"),
    ...pairDetails({ pair: [leads.source[0], leads.target[0]] }),
  ];
}

function showDetails(selection) {
  const { pair, edge, gene, matches } = selection;
  let parts;
  if (pair || edge !== undefined) parts = pairDetails(selection);
  else if (gene !== undefined) parts = geneDetails(gene);
  else parts = matches ? matchDetails(selection) : introduction();
  byId("details").replaceChildren(...parts.filter(Boolean));
  byId("details").scrollTop = 0;
}
