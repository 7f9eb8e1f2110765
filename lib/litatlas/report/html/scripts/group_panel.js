// The panel beside the map: the whole corpus, or one field, area or cluster.

import { addressOf, ancestorsOf, detailsOf, groupAt, groupsOf, levels, root, termsOf } from "./atlas.js";
import { yearColumns } from "./charts.js";
import { ACCENT, tint } from "./colors.js";
import { report } from "./data.js";
import { html } from "./dom.js";
import { figure } from "./figure.js";
import { capitalized, count, counted, percent, times } from "./format.js";
import { groupList } from "./group_lists.js";
import { featuredPaper, paperList, papersOf } from "./papers.js";
import { eventually, hint, rankedBars, section, tiles } from "./widgets.js";

const map = report.map;

function byYear(years, sizes, color) {
  if (!years.length || map.years.length < 2) return null;
  const colorOf = (year) => (year >= map.recent_from ? color : tint(color, 0.45));
  return figure("Papers by year", yearColumns(years, sizes, map.years[0], map.years.at(-1), colorOf));
}

const childList = (group, pageSize) =>
  section(capitalized(`${group.children[0].level}s`), groupList(group.children, { pageSize }));

export function overview() {
  const unplaced = report.corpus.documents - root.size;
  const nesting = levels.length > 1 && ` Related clusters form ${levels.slice(1).join("s, and areas form ")}s.`;
  const years = map.years.length > 0 && [...new Set([map.years[0], map.years.at(-1)])].join("–");
  return [
    html("p.kicker", ["Overview", years].filter(Boolean).join(" · ")),
    html("h1", report.title),
    tiles(
      [count(report.corpus.documents), "papers"],
      ...levels.map((level) => [count(groupsOf(level).length), `${level}s`]),
    ),
    hint(
      "Each solid circle is a cluster of papers on one subject, sized by their number.",
      nesting,
      " Click to look inside; scroll to zoom.",
    ),
    childList(root, 30),
    byYear(map.years, map.year_sizes, ACCENT),
    unplaced > 0 && hint(`In no cluster: ${counted(unplaced, "paper")}, too unlike the rest. Search still finds them.`),
    report.notes.length > 0 &&
      hint(html("a", { href: "#/corpus" }, `${counted(report.notes.length, "note")} on this run`)),
  ];
}

export function groupPanel(group) {
  const trail = [root, ...ancestorsOf(group)].map((above) =>
    html("a", { href: addressOf(above), title: above.label }, above === root ? "All" : above.label.split("; ")[0]),
  );
  const pace = group.trend === "steady" ? "steady since" : `${group.trend} since`;
  return [
    html(
      "nav.trail",
      { "aria-label": "Above this group" },
      trail,
      html("span", `${capitalized(group.level)} ${group.number}`),
    ),
    html("h1", group.label),
    tiles(
      [count(group.size), group.size === 1 ? "paper" : "papers"],
      group.growth != null && [html(`span.${group.trend}`, times(group.growth)), `${pace} ${map.recent_from}`],
      report.funder && [percent(group.funded / group.size), `funded (${count(group.funded)})`],
    ),
    html(
      "ul.terms",
      termsOf(group).map((term) => html("li", html("a", { href: `#/search/${encodeURIComponent(term)}` }, term))),
    ),
    group.depth > 0 && childList(group, 12),
    eventually(() => profile(group)),
  ];
}

async function profile(group) {
  const [details, papers] = await Promise.all([
    detailsOf(group),
    group.depth ? null : papersOf("cluster", group.number),
  ]);
  const paperWith = papers ? (id) => papers.find((paper) => paper.id === id) : featuredPaper;
  const central = details.central.map(paperWith).filter(Boolean);
  const related = details.ties
    .map((number) => groupAt(group.level, number))
    .filter(Boolean)
    .slice(0, 5);
  const ranked = (title, names, sizes) =>
    names.length > 0 && section(title, rankedBars(names, sizes, tint(group.color, 0.3)));
  return [
    byYear(details.years, details.year_sizes, group.color),
    central.length > 0 && central.length < group.size && section("Central papers", paperList(central)),
    ranked("Main journals", details.journals, details.journal_sizes),
    ranked("Main funders", details.funders, details.funder_sizes),
    related.length > 0 && section(`Related ${group.level}s`, groupList(related)),
    papers && section(`All papers${details.years.length > 1 ? ", newest first" : ""}`, paperList(papers, group.size)),
  ];
}
