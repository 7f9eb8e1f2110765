// The methods side by side, and the paper's two figures.

import { lines, note, plot, rule, ticksOf } from "./charts.js";
import { ACCENT, MUTED, category } from "./colors.js";
import { loadPart, report } from "./data.js";
import { html, svg } from "./dom.js";
import { drawing, figure, text } from "./figure.js";
import { capitalized, count, greatest, least } from "./format.js";
import { shortened } from "./lettering.js";
import { command, heading, hint, section, table } from "./widgets.js";

const MEANINGS = {
  herfindahl: "How far each grant’s papers stay in one cluster. No method sees the grants.",
  coherence: "How much closer in wording a cluster’s papers are than those of a random cluster of its size.",
  citations_within: "The share of the citations inside the corpus that stay inside a cluster.",
  f1: "How well some clusters hold the grant-linked papers and no others, at the best cut.",
  pr80: "The share of grant-linked papers in the clusters that hold 80% of the links.",
};

const decimals = (metric) => (metric === "coherence" ? 4 : 3);

function written(metric, value) {
  if (metric === "coverage") return `${(value * 100).toFixed(1)}%`;
  if (metric === "clusters") return count(value);
  return value.toFixed(metric === "cluster_size" ? 1 : decimals(metric)).replace("-", "−");
}

const marked = (row) => written(row.metric, row.value) + (row.independent ? "" : "*");

const interval = ({ metric, low, high }) =>
  low != null && low < high && html("small", `${written(metric, low)} to ${written(metric, high)}`);

function intervalPlot(rows) {
  const [width, left, right, step] = [360, 104, 298, 25];
  const ends = rows.flatMap((row) => [row.low ?? row.value, row.value, row.high ?? row.value]);
  const ticks = ticksOf(least(ends), greatest(ends), 3);
  const x = (value) => left + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (right - left);
  const bottom = rows.length * step + 6;
  const mark = (row, at) => {
    const [y, isMapped] = [15 + at * step, row.method === report.map.method];
    const [color, weight] = isMapped ? [ACCENT, 600] : [MUTED, 400];
    return [
      text(left - 12, y + 4, shortened(row.method, left - 14, 12, isMapped), {
        "text-anchor": "end",
        "font-weight": weight,
      }),
      rule(x(row.low ?? row.value), y, x(row.high ?? row.value), y, { stroke: color, "stroke-width": 2 }),
      svg("circle", {
        cx: x(row.value),
        cy: y,
        r: 4,
        stroke: color,
        "stroke-width": 1.5,
        fill: row.independent ? color : "#ffffff",
      }),
      text(right + 12, y + 4, marked(row), { "font-weight": weight }),
    ];
  };
  const grid = ticks.map((tick) => [
    rule(x(tick), 2, x(tick), bottom),
    note(x(tick), bottom + 14, +tick.toPrecision(6)),
  ]);
  return drawing(width, bottom + 20, grid, rows.toSorted((one, other) => other.value - one.value).map(mark));
}

function curveFigures({ methods, curves }) {
  const seriesOf = (curve) =>
    methods
      .map((name, at) => ({
        name,
        color: category(at),
        dash: name.endsWith("_mesh") ? "5 3" : null,
        points: curves[at].filter((row) => row.curve === curve && row.y != null).map((row) => [row.x, row.y]),
      }))
      .filter((series) => series.points.length);
  const drawn = (series, x, y) => {
    const valuesOf = (axis) => series.flatMap(({ points }) => points.map((point) => point[axis]));
    const axes = { x: { values: valuesOf(0), ...x }, y: { values: [0, ...valuesOf(1)], ...y }, legend: series };
    return plot(axes, (across, up) => lines(series, across, up));
  };
  const [coherence, precision] = [seriesOf("coherence"), seriesOf("precision_recall")];
  return html(
    "div.columns",
    coherence.length > 0 &&
      figure(
        "Coherence by cluster size",
        drawn(coherence, { log: true, label: "Cluster size" }, { label: "Coherence" }),
        "Size bins with at least 15 clusters.",
      ),
    precision.length > 0 &&
      figure(
        "Precision and recall of grant links",
        drawn(precision, { ticks: ticksOf(0, 1), label: "Recall" }, { label: "Precision" }),
        "Clusters are taken in order of their share of grant-linked papers. A higher curve is better.",
      ),
  );
}

/** A row for each method and a column for each metric that `rows` has. `owner` names a row's method. */
function grid({ methods, titles }, rows, owner, cell) {
  const columns = titles
    .filter(([metric]) => rows.some((row) => row.metric === metric))
    .map(([metric, title]) => {
      const cellOf = (method) =>
        rows.filter((row) => row[owner] === method && row.metric === metric).map(cell)[0] ?? "–";
      return [capitalized(title), cellOf, "number"];
    });
  const present = methods.filter((method) => rows.some((row) => row[owner] === method));
  return table([["Method", (method) => html("b", method)], ...columns], present);
}

export async function scoresPage() {
  const scores = await loadPart("scores");
  const mapped = report.map.method;
  const metrics = scores.metrics.filter((row) => row.value != null);
  const differences = scores.comparisons.filter(
    (row) => row.method === mapped && row.metric in MEANINGS && row.difference != null,
  );
  const difference = (row) => [
    html(row.low > 0 || row.high < 0 ? "b" : "span", row.difference > 0 && "+", written(row.metric, row.difference)),
    interval(row),
  ];
  const panels = Object.entries(MEANINGS).map(([metric, meaning]) => {
    const rows = metrics.filter((row) => row.metric === metric);
    return rows.length > 0 && figure(capitalized(new Map(scores.titles).get(metric)), intervalPlot(rows), meaning);
  });
  return [
    heading(
      "How good are the clusters?",
      "The map shows the clusters of ",
      html("b", mapped),
      ". Higher is better on every measure, and lines are 95% bootstrap intervals. ",
      "Larger clusters score higher on most, so compare methods at like sizes.",
      scores.methods.length === 1 && [" To compare methods, add ", html("code", "--methods all"), " to the run."],
    ),
    html("div.columns.three", panels),
    metrics.some((row) => !row.independent) &&
      hint("* and a hollow dot: not independent, since the measure’s evidence also fed the method."),
    curveFigures(scores),
    section(
      "All measures",
      grid(scores, metrics, "method", (row) => [marked(row), interval(row)]),
    ),
    differences.length > 0 &&
      section(
        `The lead of ${mapped} over each other method`,
        grid(scores, differences, "other", difference),
        hint(
          "Paired on the same resamples. Bold where the interval leaves out zero. ",
          command("export comparisons"),
          " has every pair.",
        ),
      ),
  ];
}
