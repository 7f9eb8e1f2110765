// The tree of fields, areas and clusters.

import { category } from "./colors.js";
import { loadPart, report } from "./data.js";
import { greatest, sum } from "./format.js";

const LEVELS = ["cluster", "area", "field"];

const map = report.map;

export const groups = (map?.level ?? []).map((depth, row) => ({
  row,
  depth,
  level: LEVELS[depth],
  number: map.cluster[row],
  label: map.label[row],
  size: map.size[row],
  growth: map.growth[row],
  trend: map.trend[row],
  x: map.x[row],
  y: map.y[row],
  radius: map.radius[row],
  funded: report.funder?.funded[row],
  parent: null,
  children: [],
  color: null,
}));

export const hasMap = groups.length > 0;

const numbered = LEVELS.map(() => new Map());
for (const group of groups) numbered[group.depth].set(group.number, group);

export const groupAt = (level, number) => numbered[LEVELS.indexOf(level)]?.get(Number(number));

export const groupsOf = (level) => [...numbered[LEVELS.indexOf(level)].values()];

/** Those that this corpus is large enough for, finest first. */
export const levels = LEVELS.filter((_, depth) => numbered[depth].size);

export const root = { depth: levels.length, label: report.title, x: 0, y: 0, children: [] };

for (const group of groups.toSorted((one, other) => other.size - one.size)) {
  group.parent = numbered[group.depth + 1]?.get(map.parent[group.row]) ?? root;
  group.parent.children.push(group);
}
root.size = sum(root.children.map((group) => group.size));
root.radius = greatest(root.children.map((group) => Math.hypot(group.x, group.y) + group.radius));
root.reach = ["x", "y"].map((axis) => greatest(root.children.map((group) => Math.abs(group[axis]) + group.radius)));

// By number and not by size, so that a field keeps its colour from night to night.
groupsOf(levels.at(-1) ?? LEVELS[0]).forEach((group, rank) => (group.color = category(rank)));
for (const group of groups.toReversed()) group.color ??= group.parent.color;

export const termsOf = (group) => map.terms[group.row].split("\n").filter(Boolean);

export const addressOf = (group) => (group === root ? "#/map" : `#/map/${group.level}/${group.number}`);

/** From the top level down to the group's parent. */
export const ancestorsOf = (group) => (group.parent?.parent ? [...ancestorsOf(group.parent), group.parent] : []);

/** Years, journals, funders, central papers and ties. */
export async function detailsOf(group) {
  const columns = await loadPart(`groups-${Math.floor(group.row / map.part_groups)}`);
  return Object.fromEntries(Object.entries(columns).map(([name, rows]) => [name, rows[group.row % map.part_groups]]));
}
