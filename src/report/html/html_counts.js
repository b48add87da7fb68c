// What `explain` has counted: the headroom, the kernel shaded by cost, and one warp's addresses.

const sectorBytes = 32;
const bankCount = 32;
const bankBytes = 4;
const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;

function headroomCard({ headroom, no_counts: absence }) {
  const row = (label, tone, value) => ({ label, tone, value, shown: units.time(value) });
  return (
    headroom &&
    card(
      "Headroom",
      headroom.message.split("\n").map((words) => make("p", sentence(words))),
      isKnown(headroom.floor_ns) &&
        bars([
          row(headroom.estimated ? "estimated" : "measured", "grey", headroom.time_ns),
          row("floor", "good", headroom.floor_ns),
        ]),
      absence && remark(`It has no counts: ${absence}.`),
    )
  );
}

function describeAccess(access) {
  const isShared = access.space === "shared";
  const each = isShared ? access.wavefronts_per_request : access.sectors_per_request;
  const isWasteful = each > 1.05 * access.best_per_request;
  return make(
    "div",
    `${access.verb} ${access.array}: ${counted(access.requests, "request")}, `,
    `${units.number(each, 2)} ${isShared ? "wavefront" : "sector"}${each < 1.05 ? "" : "s"} each`,
    isWasteful && ` (at best ${units.number(access.best_per_request, 2)})`,
    `, ${units.number(access.active_lanes, 2)} lanes of ${units.bytes(access.bytes_per_lane)}`,
  );
}

function shadedLine(number, code, cost) {
  const made = make(
    "div.line",
    make("span", number),
    make("span", code, cost?.accesses.length > 0 && make("div.dim", cost.accesses.map(describeAccess))),
    make("span.cost", cost?.cost_share > 0 && units.share(cost.cost_share)),
  );
  made.style.setProperty("--cost", Math.sqrt(cost?.cost_share ?? 0));
  return made;
}

function costCard(result) {
  const { counts } = result;
  const lines = pageData(result).source?.lines;
  if (!counts || !lines) return null;
  const own = counts.lines.filter((line) => line.file === result.file);
  const costs = new Map(own.map((line) => [line.line, line]));
  const elsewhere = counts.lines.filter((line) => line.file !== result.file);
  return card(
    "Where the time goes",
    make(
      "div.source.shaded",
      lines.map(([number, code]) => shadedLine(number, code, costs.get(number))),
      elsewhere.map((line) => shadedLine("", `${line.file}:${line.line}`, line)),
    ),
    remark(
      `Counted on the CPU, in ${units.count(counts.blocks_counted)} of ${counted(counts.blocks, "block")}. `,
      counts.partial && "It is so long that only its start was counted. ",
      "A request is one warp's instruction, and the shares are estimates.",
    ),
  );
}

// The lanes, by the multiple of `unitBytes` that each one's bytes fall in, in order.
function lanesByUnit(warp, unitBytes) {
  const found = new Map();
  warp.offsets.forEach((offset, lane) => {
    for (let byte = 0; offset !== null && byte < warp.lane_bytes; byte += unitBytes) {
      const unit = Math.floor((offset + byte) / unitBytes);
      found.set(unit, [...(found.get(unit) ?? []), lane]);
    }
  });
  return [...found].sort(([one], [other]) => one - other);
}

const nameLanes = (lanes) => (lanes.length > 1 ? `${lanes[0]}+` : String(lanes[0]));
const listLanes = (lanes) => `${lanes.length > 1 ? "lanes" : "lane"} ${lanes.join(", ")}`;

function sectorView(warp, [sector, lanes]) {
  const start = sector * sectorBytes;
  const used = [...new Set(lanes.map((lane) => warp.offsets[lane]))].map((offset) => {
    const users = lanes.filter((lane) => warp.offsets[lane] === offset);
    const part = make("span.used", warp.lane_bytes >= bankBytes && nameLanes(users));
    part.style.left = `${(100 * (offset - start)) / sectorBytes}%`;
    part.style.width = `${(100 * warp.lane_bytes) / sectorBytes}%`;
    return withTip(part, () => `${listLanes(users)}: byte ${units.count(offset)}`);
  });
  return make("div", make("div.sector", used), make("div.dim", `byte ${units.count(start)}`));
}

function sectorsView(warp) {
  const sectors = lanesByUnit(warp, sectorBytes);
  return [
    make(
      "div.sectors",
      sectors.map((sector) => sectorView(warp, sector)),
    ),
    remark(
      `It takes ${counted(sectors.length, "sector")} of 32 bytes. Each is moved whole, `,
      "and the coloured parts are what the lanes use.",
    ),
  ];
}

function banksView(warp) {
  const words = lanesByUnit(warp, bankBytes);
  const column = (bank) =>
    make(
      "div.bank",
      make("div.dim", bank),
      words
        .filter(([word]) => word % bankCount === bank)
        .map(([word, lanes]) =>
          withTip(make("div.used", nameLanes(lanes)), () => `${listLanes(lanes)}: word ${word}`),
        ),
    );
  return [
    make("div.scroller", make("div.banks", [...Array(bankCount).keys()].map(column))),
    remark(
      `It takes ${counted(warp.wavefronts, "wavefront")}. Each of the 32 banks serves one word `,
      "at a time, so the lanes under one bank wait for each other.",
    ),
  ];
}

function warpCard(result) {
  const { warp } = pageData(result);
  return (
    warp &&
    card(
      `How one warp ${warp.verb} ${warp.array}, on line ${warp.line}`,
      warp.is_shared ? banksView(warp) : sectorsView(warp),
    )
  );
}
