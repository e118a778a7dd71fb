// Limits on the edges' scores and significance, typed or slid.

const limits = [];
const passes = (row) => limits.every(({ test }) => test(row));
const activeLimits = () => limits.map(({ said }) => said()).filter(Boolean);

/** `direction` is 1 where higher is stricter. The slider runs over the values that the edges have. */
function addLimit(name, direction) {
  const [column, cells] = [columnOf(tables.edges, name), edges[name]];
  const steps = Float64Array.from(cells.filter((value) => value !== null)).sort();
  if (direction < 0) steps.reverse();
  const words = `${headingOf(column)} ${direction > 0 ? "≥" : "≤"} `;
  const typed = element("input", {
    id: name,
    inputMode: "decimal",
    placeholder: formatNumber(steps[0]),
  });
  const slider = element("input", { type: "range", max: steps.length - 1, ariaLabel: words });
  let limit = NaN;
  const read = () => {
    limit = typedNumber(typed.value);
    typed.ariaInvalid = typed.value.trim() !== "" && Number.isNaN(limit);
  };
  const isMet = (value) =>
    Number.isNaN(limit) || (value !== null && direction * (value - limit) >= 0);
  typed.oninput = () => {
    read();
    slider.value = steps.filter((value) => !isMet(value)).length;
  };
  slider.oninput = () => {
    typed.value = slider.value === "0" ? "" : steps[slider.value];
    read();
  };
  const reset = () => typed.oninput((typed.value = ""));
  const said = () => (Number.isNaN(limit) ? "" : words + limit);
  limits.push({ test: (row) => isMet(cells[row]), said, reset });
  byId("filters").append(element("label", { title: column.text }, words, typed, slider));
  reset();
}

function addFilters(onchange) {
  addLimit("score", 1);
  const significance = ["q_value", "p_value"].find((name) => edges[name]);
  if (significance) addLimit(significance, -1);
  byId("filters").oninput = onchange;
}
