// A profile's call sites: each file's lines, shaded by their costs.

const siteCosts = [
  ["kernel_ns", "kernels"],
  ["copy_ns", "copies"],
  ["wait_ns", "waiting"],
  ["allocation_ns", "allocating"],
  ["idle_ns", "GPU idle"],
];
const mostSitesShown = 100;

const placeOfSite = (site) =>
  clipped(site.line ? `${site.file}:${site.line}` : site.function, 300);

// Waiting is left out, since that time is some line's kernels too.
const ownTimeOf = (site) => site.kernel_ns + site.copy_ns + site.allocation_ns + site.idle_ns;

function describeSiteCosts(site) {
  const after = site.idle_after_file === site.file ? "line " : `${site.idle_after_file}:`;
  const words = siteCosts
    .filter(([key]) => site[key] > 0)
    .map(([key, name]) => `${name} ${units.time(site[key])}`);
  const stretch = site.idle_after_line ? ` after ${after}${site.idle_after_line}` : "";
  return `${counted(site.calls, "call")}: ${words.join(", ")}${stretch}`;
}

function siteLine(site, wholeTime) {
  const share = Math.min(Math.max(ownTimeOf(site) / wholeTime || 0, 0), 1);
  const made = make(
    "div.line",
    make("span", site.line ?? ""),
    make("span", site.source ?? clipped(site.function, 300), make("div.dim", describeSiteCosts(site))),
    make("span.cost", units.share(share)),
  );
  made.style.setProperty("--cost", Math.sqrt(share));
  return made;
}

function sitesCard({ sites = [] }) {
  const wholeTime = sumOf(sites.map(ownTimeOf));
  const byFile = new Map();
  for (const site of sites.slice(0, mostSitesShown))
    byFile.set(site.file, [...(byFile.get(site.file) ?? []), site]);
  const listing = ([file, lines]) => [
    make("h3", clipped(file ?? "With no line", 300)),
    make(
      "div.source.shaded",
      lines.sort((one, other) => one.line - other.line).map((site) => siteLine(site, wholeTime)),
    ),
  ];
  return card(
    "Your lines",
    [...byFile].map(listing),
    sites.length > mostSitesShown && remark(`These are the ${mostSitesShown} costliest.`),
  );
}
