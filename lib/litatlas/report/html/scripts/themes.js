// The themes of `trends`: all years, one period or one journal at a time, and then over time.

import { balloonPlot } from "./balloons.js";
import { sparkline, yearColumns } from "./charts.js";
import { ACCENT, tint } from "./colors.js";
import { loadPart } from "./data.js";
import { html } from "./dom.js";
import { evolution } from "./evolution.js";
import { figure } from "./figure.js";
import { count, counted, folded, greatest, least, percent, sum } from "./format.js";
import { featuredPaper, paperItem, paperList, papersOf } from "./papers.js";
import { countsByJournal, fitFigures } from "./theme_fit.js";
import { eventually, heading, hint, section, table, tiles } from "./widgets.js";

const isPooled = (row) => row.period == null && row.journal == null;

const scopeName = (row) => [row.journal, row.period].filter((name) => name != null).join(", ") || "All papers";

const themeLink = ({ theme, terms }) => html("a", { href: `#/theme/${theme}` }, terms.join(", "));

const representative = (theme) => html("ul.papers", paperItem(featuredPaper(theme.representative)));

/** A function from a pooled theme to its share of each year's papers. */
function yearShares({ years: rows }) {
  const totals = new Map();
  for (const { year, documents } of rows.toSorted((one, other) => one.year - other.year)) {
    totals.set(year, (totals.get(year) ?? 0) + documents);
  }
  const sizeIn = (theme, year) => rows.find((row) => row.theme === theme && row.year === year)?.documents ?? 0;
  return totals.size > 1 && ((theme) => [...totals].map(([year, total]) => sizeIn(theme, year) / total));
}

function themeTable(trends, themes) {
  const pooled = isPooled(themes[0]);
  const sharesOf = pooled && yearShares(trends);
  const columns = [
    ["No.", ({ theme }) => theme, "number"],
    ["Heaviest terms", (theme) => html("b", pooled ? themeLink(theme) : theme.terms.join(", "))],
    ["Papers", ({ size }) => count(size), "number"],
    ["Cohesion", ({ cohesion }) => cohesion?.toFixed(2) ?? "–", "number"],
    sharesOf && ["Share by year", ({ theme }) => sparkline(sharesOf(theme), tint(ACCENT, 0.4)), "wide-only"],
    ["Most typical paper", representative, "wide-only"],
  ];
  return table(columns.filter(Boolean), themes, 50);
}

function exclusions({ exclusions: rows }) {
  const reasons = rows.map(({ reason, documents }) => `${reason} (${count(documents)})`).join(", ");
  return rows.length > 0 && hint(`Left out of the themes: ${reasons}.`);
}

/** `chosen` is a row of the analyses. */
export async function themesPage(chosen = 0) {
  const trends = await loadPart("trends");
  const analysis = trends.analyses[chosen] ?? trends.analyses[0];
  if (!analysis)
    return [
      heading("Themes", "No themes were found: no term tells some of these papers from the others."),
      exclusions(trends),
    ];
  const inScope = (rows) => rows.filter((row) => row.period === analysis.period && row.journal === analysis.journal);
  const themes = inScope(trends.themes);
  const scopes = html(
    "select",
    { id: "scope", onchange: (event) => (location.hash = `#/themes/${event.target.value}`) },
    trends.analyses.map((row, value) => html("option", { value, selected: row === analysis }, scopeName(row))),
  );
  const open = isPooled(analysis) && ((theme) => (location.hash = `#/theme/${theme.theme}`));
  return [
    heading(
      "Themes",
      "Papers are grouped by the words of their titles and abstracts. Each period and each large journal is also analysed by itself.",
    ),
    trends.analyses.length > 1 && html("label.field", "Themes of ", scopes),
    tiles(
      [count(sum(themes.map((theme) => theme.size))), "papers"],
      [count(analysis.themes), "themes"],
      [count(analysis.terms), "terms used"],
    ),
    figure(
      `Balloon plot: ${scopeName(analysis)}`,
      balloonPlot(themes, open),
      "Themes with like words lie close together. A balloon’s area is its number of papers, and a darker one is more cohesive. ",
      "Balloons are moved apart just enough to be read.",
    ),
    section("Themes, largest first", themeTable(trends, themes), exclusions(trends)),
    fitFigures(analysis, inScope(trends.entropy), inScope(trends.consistency), inScope(trends.criteria)),
  ];
}

export async function evolutionPage() {
  const trends = await loadPart("trends");
  const lead = trends.periods.length
    ? "Each period’s themes are found separately. Its papers are then sorted into the next period’s themes, and an arrow shows where they land."
    : "Themes are not followed over time, since the papers do not span several years.";
  return [
    heading("Themes over time", lead),
    trends.periods.length > 0 && evolution(trends, representative),
    countsByJournal(trends),
  ];
}

export async function themePage(number) {
  const trends = await loadPart("trends");
  const pooled = trends.themes.filter(isPooled);
  const theme = pooled.find((row) => row.theme === Number(number));
  if (!theme) return themesPage();
  const [years, own] = [trends.years.map((row) => row.year), trends.years.filter((row) => row.theme === theme.theme)];
  const columns = () =>
    yearColumns(
      own.map((row) => row.year),
      own.map((row) => row.documents),
      least(years),
      greatest(years),
      () => ACCENT,
    );
  return html(
    "div.narrow",
    html("nav.trail", html("a", { href: "#/themes" }, "Themes"), html("span", `Theme ${theme.theme}`)),
    html("h1", theme.terms.join(", ")),
    tiles(
      [count(theme.size), "papers"],
      [percent(theme.size / sum(pooled.map((row) => row.size))), "of all"],
      theme.cohesion != null && [theme.cohesion.toFixed(2), "cohesion"],
      theme.mean_distance != null && [theme.mean_distance.toFixed(3), "mean distance"],
    ),
    own.length > 0 && least(years) < greatest(years) && figure("Papers by year", columns()),
    section("Most typical paper", representative(theme)),
    section(
      "All papers",
      eventually(async () => paperList(await papersOf("theme", theme.theme), theme.size)),
    ),
  );
}

export async function matchingThemes(matches) {
  const { themes } = await loadPart("trends");
  const found = themes.filter((theme) => isPooled(theme) && matches(folded(theme.terms.join(" "))));
  const item = (theme) => html("li", html("p.title", themeLink(theme)), html("p.facts", counted(theme.size, "paper")));
  return found.length > 0 && section(`Themes (${found.length})`, html("ul.papers", found.map(item)));
}
