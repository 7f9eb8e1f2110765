// Papers: finding them in the parts, and showing them with their links.

import { loadPart, report } from "./data.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { command, hint, pagedList } from "./widgets.js";

const TEXTS = ["id", "title", "journal", "pmid", "doi", "author"];
const MOST_PARTS = 10; // of one group: about 50,000 papers
// Real PMIDs have eight digits at most. The demo's have nine, and lead nowhere.
const PMID = /^[1-9]\d{0,7}$/;

/** A function from a row of a part to its paper. */
export function readerOf(part) {
  const columns = TEXTS.map((name) => [name, part[name].split("\n")]);
  return (row) => ({
    ...Object.fromEntries(columns.map(([name, lines]) => [name, lines[row]])),
    year: part.year[row],
    group: part.group[row],
    retracted: part.retracted.includes(row),
  });
}

/** `kind` is "cluster" or "theme". */
export const loadPapers = (kind, part) => loadPart(`${kind}-papers-${part}`);

/** Newest first. Of a very large group, a random sample. */
export async function papersOf(kind, number) {
  const { groups, first, spans } = report.listings[kind];
  const at = groups.indexOf(number);
  const length = Math.min(spans[at], MOST_PARTS);
  const parts = await Promise.all(Array.from({ length }, (_, step) => loadPapers(kind, first[at] + step)));
  const papersIn = (part) => {
    const paperAt = readerOf(part);
    return part.group.flatMap((group, row) => (group === number ? [paperAt(row)] : []));
  };
  return parts.flatMap(papersIn).sort((one, other) => other.year - one.year);
}

let featured;

/** A central paper of an area or a field, or a theme's representative. */
export function featuredPaper(id) {
  if (!featured) {
    const paperAt = readerOf(report.featured);
    featured = new Map(report.featured.year.map((_, row) => paperAt(row)).map((paper) => [paper.id, paper]));
  }
  return featured.get(id);
}

/** The host is always ours to choose: a record supplies only an escaped path. */
function linksOf({ pmid, doi }) {
  const path = doi.split("/").map(encodeURIComponent).join("/");
  return [
    PMID.test(pmid) && { text: `PMID ${pmid}`, href: `https://pubmed.ncbi.nlm.nih.gov/${pmid}/` },
    doi.startsWith("10.") && { text: "DOI", href: `https://doi.org/${path}` },
  ].filter(Boolean);
}

const outward = (href, content) => html("a", { href, target: "_blank", rel: "noopener noreferrer" }, content);

export function paperItem(paper, ...more) {
  const links = linksOf(paper);
  const title = paper.title || "Untitled";
  const names = links.length ? links.map((link) => outward(link.href, link.text)) : [`ID ${paper.id}`];
  const facts = [paper.author, paper.journal, paper.year, ...names].filter(Boolean);
  return html(
    "li",
    html(
      "p.title",
      paper.retracted && html("span.badge.retracted", "Retracted"),
      links.length ? outward(links[0].href, title) : title,
    ),
    html(
      "p.facts",
      facts.map((fact, at) => [at > 0 && " · ", fact]),
    ),
    more,
  );
}

/** `size` is that of the group that the papers are from. */
export const paperList = (papers, size = papers.length) => [
  size > papers.length &&
    hint(`A random ${count(papers.length)} of ${count(size)}; `, command("export papers"), " has them all."),
  pagedList("papers", papers, (paper) => paperItem(paper)),
];
