"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const timed = data.cutoff !== null;
const SHOWN_ROWS = 500;
const LABELLED_SOLVERS = 100;
const GREY = "#c8c8cf";
const byId = (id) => document.getElementById(id);

// Plotly reads tags and entities in its labels, and a saved SVG cannot hold control characters.
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const spelt = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
const plain = (text) => text.replace(/[&<>\x00-\x1f]/g, (character) => ENTITIES[character] ?? spelt(character));
const label = (name) => plain(name.length > 48 ? `${name.slice(0, 24)}…${name.slice(-23)}` : name);
const rounded = (value) => String(Number(value.toPrecision(4)));

function append(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function draw(id, traces, layout) {
  const style = { font: { family: "system-ui, sans-serif", size: 12 }, hovermode: "closest", showlegend: false };
  const config = {
    responsive: true,
    displaylogo: false,
    typesetMath: false, // a $ in a name is no formula
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]], // the default bar can upload the data
    toImageButtonOptions: { format: "svg", filename: id },
  };
  byId(`${id}-plot`).style.height = `${layout.height}px`;
  return Plotly.react(`${id}-plot`, traces, { ...style, margin: { t: 40, r: 20 }, ...layout }, config);
}

function namedAxis(labels) {
  return { tickvals: labels.map((_, i) => i), ticktext: labels, automargin: true, showgrid: false, zeroline: false };
}

const MEASURES = [
  { key: "shapley", title: "Shapley value", colour: "#88CCEE" },
  { key: "marginal", title: "marginal, virtual best", colour: "#CC6677" },
  { key: "selector_marginal", title: "marginal, selector", colour: "#44AA99" },
].filter(({ key }) => data.solvers.some((solver) => solver[key] !== null));

function drawContributions() {
  const order = byId("contributions-order").value;
  const weight = (solver) => (order === "rank" ? -solver.rank : (solver[order] ?? -Number.MAX_VALUE));
  const solvers = [...data.solvers].sort((a, b) => weight(b) - weight(a)).slice(0, LABELLED_SOLVERS);
  const layout = {
    height: 110 + 18 * solvers.length,
    margin: { t: 70, r: 20, b: 20 },
    yaxis: { ...namedAxis(solvers.map((s) => `${label(s.name)} (${s.rank}) `)), range: [solvers.length - 0.4, -0.6] },
  };
  const traces = MEASURES.map(({ key, title, colour }, panel) => {
    const suffix = panel ? panel + 1 : "";
    const known = solvers.filter((solver) => solver[key] !== null);
    const ends = known.map((solver) => solver[`${key}_interval`]);
    layout[`xaxis${suffix}`] = {
      domain: [panel / MEASURES.length, (panel + 0.93) / MEASURES.length],
      side: "top",
      title: { text: `${title} (${timed ? "PAR10" : "quality"})` },
    };
    return {
      type: "bar",
      orientation: "h",
      width: 0.75,
      xaxis: `x${suffix}`,
      x: known.map((solver) => solver[key]),
      y: known.map((solver) => solvers.indexOf(solver)),
      marker: { color: colour },
      error_x: {
        array: known.map((solver, i) => ends[i][1] - solver[key]),
        arrayminus: known.map((solver, i) => solver[key] - ends[i][0]),
        thickness: 1,
        width: 0,
      },
      hoverinfo: "text",
      hovertext: known.map((s, i) => `${plain(s.name)}<br>${rounded(s[key])} [${ends[i].map(rounded).join(", ")}]`),
    };
  });
  return draw("contributions", traces, layout);
}

function drawCactus() {
  const chosen = byId("cactus-solver").value;
  const trace = (name, curve, line, legendrank) => ({
    ...curve,
    mode: curve.x.length > 20 ? "lines" : "lines+markers",
    name: label(name),
    line,
    legendrank,
    showlegend: line.color !== GREY,
    hoverinfo: "x+y+text",
    hovertext: plain(name),
  });
  const traces = data.solvers.map(({ name, curve }, i) => {
    const usual = i < data.colours.length ? { color: data.colours[i], width: 2 } : { color: GREY, width: 1 };
    return trace(name, curve, String(i) === chosen ? { color: "#ee7700", width: 4 } : usual, i + 1);
  });
  traces.reverse().sort((a, b) => a.line.width - b.line.width); // the last is drawn on top
  traces.push(trace("virtual best", data.virtualBest, { color: "black", dash: "dash", width: 2 }, 0));
  const logarithmic = byId("cactus-log").checked;
  return draw("cactus", traces, {
    height: 560,
    showlegend: true,
    xaxis: { title: { text: timed ? "instances solved" : "instances, best first" } },
    yaxis: { title: { text: data.valueLabel }, ...scale(logarithmic) },
  });
}

function scale(logarithmic) {
  return logarithmic ? { type: "log", dtick: 1, tickformat: "~g" } : { type: "linear" };
}

function drawScatter() {
  const pair = ["scatter-x", "scatter-y"].map((id) => data.solvers[byId(id).value]);
  const [x, y] = pair.map(({ points }) => points.map((value) => value ?? (timed ? 2 * data.cutoff : null)));
  const all = [...x, ...y].filter((value) => value !== null);
  const ends = [Math.min(...all), Math.max(...all)];
  const guide = (x, y, dash) => ({ x, y, mode: "lines", line: { color: "#888", width: 1, dash }, hoverinfo: "skip" });
  const describe = (i) => pair.map((s) => `${label(s.name)}: ${s.points[i] ?? "unsolved"}`).join("<br>");
  const traces = [
    {
      x,
      y,
      mode: "markers",
      marker: { color: data.colours[0], size: 7, opacity: 0.5 },
      hoverinfo: "text",
      hovertext: data.instances.map((name, i) => `${plain(name)}<br>${describe(i)}`),
    },
    guide(ends, ends, "solid"),
  ];
  const wins = (own, other) => own.filter((value, i) => (data.maximize ? value > other[i] : value < other[i])).length;
  const notes = [`${pair[0].name} is better on ${wins(x, y)} instances, and ${pair[1].name} on ${wins(y, x)}.`];
  if (timed && ends[1] > data.cutoff) {
    const cutoff = [data.cutoff, data.cutoff];
    traces.push(guide(ends, cutoff, "dot"), guide(cutoff, ends, "dot"));
    notes.push("Unsolved runs lie beyond the dotted cutoff.");
  }
  if (x.length < data.allInstances) notes.push(`This is a sample of ${x.length} of ${data.allInstances} instances.`);
  byId("scatter-note").textContent = notes.join(" ");
  const [xaxis, yaxis] = pair.map((s) => ({ title: { text: `${label(s.name)} (${data.valueLabel})` }, ...scale(timed) }));
  return draw("scatter", traces, { height: 700, xaxis, yaxis });
}

function choosePair(...names) {
  ["scatter-x", "scatter-y"].forEach((id, i) => (byId(id).value = data.solvers.findIndex((s) => s.name === names[i])));
  return drawScatter();
}

async function drawCorrelations() {
  const names = data.similar;
  const labelled = names.length <= LABELLED_SOLVERS;
  const axis = { ...namedAxis(labelled ? names.map(label) : []), tickfont: { size: names.length > 70 ? 9 : 11 } };
  const trace = {
    type: "heatmap",
    z: data.correlations,
    colorscale: "Viridis",
    colorbar: { thickness: 14, len: 0.6 },
    hoverinfo: "text",
    hovertext: data.correlations.map((row, i) => row.map((z, j) => `${label(names[j])}<br>${label(names[i])}<br>${z}`)),
  };
  const plot = await draw("correlations", [trace], {
    height: 400 + 13 * Math.min(names.length, LABELLED_SOLVERS),
    xaxis: { ...axis, tickangle: -90, constrain: "domain" },
    yaxis: { ...axis, autorange: "reversed", constrain: "domain", scaleanchor: "x" },
  });
  plot.on("plotly_click", ({ points: [cell] }) => {
    choosePair(names[cell.x], names[cell.y]);
    byId("scatter").scrollIntoView();
  });
}

function addTable({ name, title, headings, numeric, rows, allRows }) {
  const box = append(byId("tables"), "details", { id: `table-${name}`, open: name === "solvers" || rows.length <= 20 });
  append(box, "summary", { textContent: title });
  const filter = append(box, "input", { type: "search", placeholder: "Filter by name", hidden: rows.length <= 20 });
  filter.setAttribute("aria-label", `Filter: ${title}`);
  const table = append(append(box, "div", { className: "scroll" }), "table");
  const head = append(append(table, "thead"), "tr");
  const body = append(table, "tbody");
  const note = append(box, "p");
  const classOf = (column) => ({ className: numeric[column] ? "number" : "" });

  function fill() {
    const wanted = filter.value.toLowerCase();
    const found = rows.filter((row) => row.some(([text], i) => !numeric[i] && text.toLowerCase().includes(wanted)));
    body.replaceChildren();
    for (const row of found.slice(0, SHOWN_ROWS)) {
      const line = append(body, "tr");
      row.forEach(([text, interval], column) => {
        const cell = append(line, "td", { textContent: text, ...classOf(column) });
        if (interval) append(cell, "small", { textContent: ` ${interval}` });
      });
    }
    note.textContent = body.rows.length < allRows ? `${body.rows.length} of ${allRows} rows.` : "";
    if (rows.length < allRows) note.append(` The page holds the first ${rows.length}; --csv --table ${name} gives all.`);
  }

  headings.forEach((heading, column) => {
    const cell = append(head, "th", classOf(column));
    append(cell, "button", { textContent: heading }).addEventListener("click", () => {
      const sign = cell.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of head.children) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const number = (row) => row[column][2] ?? sign * Number.MAX_VALUE; // empty cells come last
      const { compare } = new Intl.Collator(undefined, { numeric: true });
      rows.sort((a, b) => sign * (numeric[column] ? number(a) - number(b) : compare(a[column][0], b[column][0])));
      fill();
    });
  });
  filter.addEventListener("input", fill);
  fill();
}

function control(id, redraw, options = []) {
  for (const [value, textContent] of options) append(byId(id), "option", { value, textContent });
  byId(id).addEventListener("change", redraw);
}

const solverOptions = data.solvers.map(({ name }, i) => [i, name]).sort((a, b) => a[1].localeCompare(b[1]));
for (const textContent of data.headline) append(byId("headline"), "li", { textContent });
control("contributions-order", drawContributions, [...MEASURES.map((m) => [m.key, m.title]), ["rank", "rank alone"]]);
control("cactus-solver", drawCactus, solverOptions);
control("cactus-log", drawCactus);
control("scatter-x", drawScatter, solverOptions);
control("scatter-y", drawScatter, solverOptions);
data.tables.forEach(addTable);
Promise.all([drawContributions(), drawCactus(), choosePair(...data.pair), drawCorrelations()]).then(() => {
  document.body.dataset.ready = "true";
});
