// The scatter plot behind a pair, with the samples marked by their groups.

const PLOT = { left: 44, right: 292, top: 6, bottom: 186, width: 300, line: 13, font: 11 };
const MARKERS = [
  "m-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  "m-.9-.9h1.8v1.8h-1.8z",
  "m0-1.2l1.1 2h-2.2z",
];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

/** Where a gene's samples and its round ticks fall between two ends of an axis. */
function axis(gene, from, to) {
  const [at, samples] = [genes.plotted.indexOf(gene), data.samples.names.length];
  const [low, high] = [data.samples.low[at], data.samples.high[at]];
  const place = (share) => from + (0.03 + 0.94 * share) * (to - from);
  const span = high - low || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 5));
  const step = [1, 2, 5, 10].map((size) => size * unit).find((size) => span / size <= 5) ?? span;
  const ticks = range(6)
    .map((steps) => (Math.ceil(low / step) + steps) * step)
    .filter((tick) => tick <= high)
    .map((tick) => [place((tick - low) / span), `${Number(tick.toPrecision(6))}`]);
  const own = new Uint8Array(levels, at * samples, samples);
  return { ticks, places: [...own].map((level) => place(level / 255)) };
}

function marker(x, y, group, size, ...children) {
  const { colours, groups } = data.samples;
  const d = `M0 0${MARKERS[Math.max(0, Math.floor(group / colours.length))]}`;
  const fill = colours[group % colours.length] ?? colour(groups.length ? "faint" : "muted");
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${size})`;
  return shape("path", { d, fill, transform, opacity: 0.75 }, ...children);
}

function scatterPlot(source, target) {
  const { left, right, top, bottom, width, line, font } = PLOT;
  const { names, groups, group } = data.samples;
  const [across, up] = [axis(source, left, right), axis(target, bottom, top)];
  const text = (x, y, words, anchor = "middle", more = {}) =>
    shape("text", { x, y, "text-anchor": anchor, fill: colour("muted"), ...more }, words);
  const dots = names.map((name, at) => {
    const title = shape("title", {}, name);
    return marker(
      across.places[at],
      up.places[at],
      group[at],
      names.length > 60 ? 2.3 : 3.4,
      title,
    );
  });
  const keyed = [
    ...groups.map(shortened),
    ...(groups.length && group.includes(-1) ? ["other"] : []),
  ];
  const widest = Math.max(0, ...keyed.map((name) => textWidth(name, font)));
  const columns = Math.floor(width / (18 + widest));
  const key = keyed.flatMap((name, at) => {
    const x = 8 + ((at % columns) * width) / columns;
    const y = bottom + 44 + Math.floor(at / columns) * line;
    return [marker(x, y, at < groups.length ? at : -1, 3.4), text(x + 8, y + 4, name, "start")];
  });
  const height = bottom + 40 + Math.ceil(keyed.length / columns) * line;
  const look = { "font-size": font, "font-family": "Arial, sans-serif", role: "img" };
  return shape(
    "svg",
    { class: "scatter", viewBox: `0 0 ${width} ${height}`, width, height, ...look },
    shape("rect", { width, height, fill: "#fff" }),
    shape("path", {
      d: `M${left} ${top}V${bottom}H${right}`,
      fill: "none",
      stroke: colour("muted"),
    }),
    ...across.ticks.map(([x, label]) => text(x, bottom + 13, label)),
    ...up.ticks.map(([y, label]) => text(left - 5, y + 4, label, "end")),
    text((left + right) / 2, bottom + 29, genes.name[source]),
    text(-(top + bottom) / 2, 11, genes.name[target], "middle", { transform: "rotate(-90)" }),
    shape("g", { class: "dots" }, ...dots),
    ...key,
  );
}

const shortened = (name) => (name.length > 22 ? `${name.slice(0, 11)}…${name.slice(-10)}` : name);
