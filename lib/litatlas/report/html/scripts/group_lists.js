// A field, area or cluster as a link or a row of a list.

import { addressOf } from "./atlas.js";
import { html } from "./dom.js";
import { count, times } from "./format.js";
import { pagedList, swatch } from "./widgets.js";

const ARROWS = { growing: "▲", fading: "▼" };

/** The first phrase names the group, and the others narrow it. */
function labelOf(group) {
  const [first, ...others] = group.label.split("; ");
  return html(
    "span.label",
    html("b", first),
    others.map((phrase) => `; ${phrase}`),
  );
}

export const groupLink = (group) => html("a.group", { href: addressOf(group) }, swatch(group.color), labelOf(group));

export const trendBadge = ({ trend, growth }) =>
  trend in ARROWS && html(`span.badge.${trend}`, { title: trend }, `${ARROWS[trend]} ${times(growth)}`);

export function groupList(groups, { pageSize = 30, aside = trendBadge } = {}) {
  const row = (group) =>
    html(
      "li",
      html(
        "a",
        { href: addressOf(group) },
        swatch(group.color),
        labelOf(group),
        aside(group),
        html("span.size", count(group.size)),
      ),
    );
  return pagedList("groups", groups, row, pageSize);
}
