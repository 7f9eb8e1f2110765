// The growing and the fading groups.

import { detailsOf, groupsOf, levels } from "./atlas.js";
import { sparkline } from "./charts.js";
import { FADING, GROWING, tint } from "./colors.js";
import { report } from "./data.js";
import { html } from "./dom.js";
import { capitalized, count, sum } from "./format.js";
import { groupLink, trendBadge } from "./group_lists.js";
import { eventually, heading, hint, section, switched, table } from "./widgets.js";

const SLICES = 12;

/** Each year's slice of time. Slices hold like numbers of papers, so no thin year makes a spike. */
function timeSlices() {
  const { years, year_sizes: sizes } = report.map;
  const perSlice = sum(sizes) / SLICES;
  const [totals, sliceOf] = [[], new Map()];
  years.forEach((year, at) => {
    const isFull = totals.at(-1) >= perSlice && (at < years.length - 1 || sizes[at] > perSlice / 4);
    if (!totals.length || isFull || year === report.map.recent_from) totals.push(0);
    totals[totals.length - 1] += sizes[at];
    sliceOf.set(year, totals.length - 1);
  });
  return { totals, sliceOf };
}

function movers(level, trend, { totals, sliceOf }) {
  const sign = trend === "growing" ? 1 : -1;
  const found = groupsOf(level)
    .filter((group) => group.trend === trend)
    .sort((one, other) => sign * (other.growth - one.growth));
  const shares = async (group) => {
    const { years, year_sizes: sizes } = await detailsOf(group);
    const values = totals.map(() => 0);
    years.forEach((year, at) => (values[sliceOf.get(year)] += sizes[at] / totals[sliceOf.get(year)]));
    return sparkline(values, tint(sign > 0 ? GROWING : FADING, 0.4));
  };
  const columns = [
    [capitalized(level), groupLink],
    ["Share over time", (group) => eventually(() => shares(group)), "wide-only"],
    ["Papers", (group) => count(group.size), "number"],
    ["Growth", trendBadge, "number"],
  ];
  const none = hint(`No ${level} is ${trend} by more than chance would explain.`);
  return section(`${capitalized(trend)} (${count(found.length)})`, found.length ? table(columns, found, 15) : none);
}

export function growthPage() {
  const [since, slices] = [report.map.recent_from, timeSlices()];
  return [
    heading(
      "Growing and fading",
      `Growth is a group’s share of the papers from ${since} on, over its share of the earlier ones: 2× means that its `,
      "share has doubled. Only changes that chance is unlikely to explain are listed. ",
      html("a", { href: "#/map/by/growth" }, "See growth on the map"),
    ),
    switched(
      "Level",
      levels.map((level) => [level, capitalized(`${level}s`)]),
      (level) => html("div.columns", movers(level, "growing", slices), movers(level, "fading", slices)),
    ),
  ];
}
