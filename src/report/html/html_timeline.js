// A profile's timeline, from the lanes that profile/lanes.c makes.

const laneHeight = 24;
const rulerHeight = 22;
const isGpuLane = (lane) => lane.kind === "kernels" || lane.kind === "copies";

function laneTitle(lane, hasProcesses) {
  const title = {
    spans: "phases",
    ranges: lane.part === 0 ? `NVTX, thread ${lane.owner}` : `NVTX, depth ${lane.part + 1}`,
    calls: `API, thread ${lane.owner}`,
    kernels: `kernels, GPU ${lane.owner} stream ${lane.part}`,
    copies: `copies, GPU ${lane.owner} stream ${lane.part}`,
  }[lane.kind];
  if (!hasProcesses) return title;
  return `${isKnown(lane.rank) ? `rank ${lane.rank}` : `pid ${lane.pid}`}: ${title}`;
}

function readLanes({ lanes, names }) {
  const hasProcesses = new Set(lanes.map((lane) => lane.process)).size > 1;
  const tones = {
    spans: ["grey"],
    ranges: ["violet", "pink"],
    calls: ["olive"],
    copies: ["teal"],
    kernels: ["blue", "good", "warn"],
  };
  return lanes.map((lane) => {
    const slices = [];
    for (let i = 0; i < lane.slices.length; i += 5) {
      const [start, length, busy, count, name] = lane.slices.slice(i, i + 5);
      const tone = tones[lane.kind][name % tones[lane.kind].length];
      slices.push({ start, end: start + length, busy, count, tone, name: inert(names[name]) });
    }
    return { ...lane, slices, title: laneTitle(lane, hasProcesses) };
  });
}

function extentOf(lanes) {
  const slices = lanes.flatMap((lane) => lane.slices);
  return [
    leastOf(slices.map((slice) => slice.start)),
    greatestOf(slices.map((slice) => slice.end)),
  ];
}

// From one share of an extent to another, kept within the whole.
function partOf([start, end], from, to, whole) {
  const length = Math.min(Math.max((end - start) * (to - from), 100), whole[1] - whole[0]);
  const left = Math.min(Math.max(start + (end - start) * from, whole[0]), whole[1] - length);
  return [left, left + length];
}

// A record that is wide enough is a box. The rest are summed in each pixel, whose height is the
// share of its time that was busy.
function drawLane(pen, lane, top, { width, start, nsPerPixel, colours }) {
  const shares = new Float64Array(width);
  const tones = new Array(width);
  const height = laneHeight - 5;
  for (const slice of lane.slices) {
    const [from, to] = [slice.start, slice.end].map((ns) => (ns - start) / nsPerPixel);
    if (to < 0 || from >= width) continue;
    const [left, right] = [Math.max(from, 0), Math.min(to, width)];
    if (slice.count === 1 && to - from >= 3) {
      pen.fillStyle = colours[slice.tone];
      pen.fillRect(left, top, Math.max(right - left - 0.6, 0.6), height);
      pen.fillStyle = colours.card;
      const room = Math.floor((right - left - 8) / 6.5);
      if (room > 4)
        pen.fillText(clipped(slice.name, room - 1), left + 4, top + 13.5, right - left - 8);
      continue;
    }
    const density = slice.busy / (slice.end - slice.start) || 0;
    for (let pixel = Math.floor(left); pixel <= right && pixel < width; pixel++) {
      shares[pixel] += density * (Math.min(right, pixel + 1) - Math.max(left, pixel));
      tones[pixel] = slice.tone;
    }
  }
  tones.forEach((tone, pixel) => {
    const filled = Math.max(Math.min(shares[pixel], 1) * height, 3);
    pen.fillStyle = colours[tone];
    pen.fillRect(pixel, top + height - filled, 1, filled);
  });
}

// A title stands above its lane, so that a narrow window leaves the lanes their whole width.
const rowHeight = laneHeight + 19;

function drawLanes(canvas, lanes, [start, end], width) {
  const height = rulerHeight + lanes.length * rowHeight;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  canvas.style = `width: ${width}px; height: ${height}px`;
  const pen = canvas.getContext("2d");
  const tones = [...seriesTones, "grey", "card", "dim", "rule", "wash"];
  const colours = Object.fromEntries(tones.map((tone) => [tone, colourOf(tone)]));
  const view = { width, start, nsPerPixel: (end - start) / width, colours };
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11.5px system-ui, sans-serif";
  for (const tick of evenTicks(start, end, Math.max(Math.floor(width / 100), 2), 1)) {
    const x = (tick - start) / view.nsPerPixel;
    pen.fillStyle = colours.rule;
    pen.fillRect(x, 0, 1, height);
    pen.fillStyle = colours.dim;
    if (x + pen.measureText(tickTime(tick)).width + 4 < width)
      pen.fillText(tickTime(tick), x + 4, 12);
  }
  lanes.forEach((lane, i) => {
    const top = rulerHeight + i * rowHeight + 17;
    pen.fillStyle = colours.dim;
    pen.fillText(lane.title, 0, top - 4);
    pen.fillStyle = colours.wash;
    pen.fillRect(0, top, width, laneHeight - 5);
    drawLane(pen, lane, top, view);
  });
}

function describeSlice(lane, ns, reach) {
  const distance = (slice) => Math.max(slice.start - ns, ns - slice.end, 0);
  const slice = lane.slices.reduce((one, other) =>
    distance(other) <= distance(one) ? other : one,
  );
  if (distance(slice) > reach) return null;
  const when = `${units.time(slice.end - slice.start)} from ${tickTime(slice.start)}`;
  if (slice.count === 1) return `${slice.name}\n${when}`;
  return `${counted(slice.count, "record")} in ${when}\nbusy for ${units.time(slice.busy)}; the longest is ${slice.name}`;
}

// Calls `choose` with the ends of a drag, as shares of the canvas's width.
function onDrag(canvas, selection, choose) {
  let anchor = null;
  const ends = (event) => {
    const x = Math.min(Math.max(event.offsetX, 0), canvas.clientWidth);
    return [Math.min(anchor, x), Math.max(anchor, x)];
  };
  canvas.addEventListener("pointerdown", (event) => {
    anchor = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [left, right] = ends(event);
    if (anchor !== null) selection.style = `left: ${left}px; width: ${right - left}px`;
  });
  canvas.addEventListener("pointerup", (event) => {
    const [left, right] = ends(event);
    if (anchor !== null && right - left > 4)
      choose(left / canvas.clientWidth, right / canvas.clientWidth);
  });
  canvas.addEventListener("lostpointercapture", () => {
    anchor = null;
    selection.style = "";
  });
}

function timelineRemark(result, lanes) {
  const slices = lanes.flatMap((lane) => lane.slices);
  const records = sumOf(slices.map((slice) => slice.count));
  const grain = units.time(greatestOf(lanes.map((lane) => lane.grain_ns)));
  const leftOut = pageData(result).timeline.records_left_out;
  return remark(
    "Drag to zoom. Where records are too narrow to draw, the height is the share of the time that they take. ",
    records > slices.length
      ? `Reduced: ${counted(records, "record")} are drawn as ${counted(slices.length, "slice")}, by joining ` +
          `neighbours within at most ${grain}; --trace keeps each one. `
      : `It has every record: ${units.count(records)}. `,
    leftOut > 0 &&
      `Only ${lanes.length} lanes are shown; the others hold ${counted(leftOut, "record")} more. `,
    result.runs.length > 1 && "Each run counts from its own start.",
  );
}

function timelineCard(result) {
  const { timeline } = pageData(result);
  if (!timeline?.lanes.length) return null;
  const lanes = readLanes(timeline);
  const [first, last] = extentOf(lanes);
  const whole = [Math.min(first, 0), Math.max(last, result.wall_ns ?? 0, 1000)];
  const canvas = make("canvas.lanes");
  const selection = make("div.selection");
  const work =
    lanes.some(isGpuLane) && partOf(extentOf(lanes.filter(isGpuLane)), -0.05, 1.05, whole);
  const position = make("span.position.dim");
  let shown = work || whole;
  const show = (extent, width = canvas.clientWidth) => {
    shown = extent;
    position.textContent = `${units.time(shown[1] - shown[0])} of ${units.time(whole[1] - whole[0])}`;
    drawLanes(canvas, lanes, shown, width);
    return [canvas, selection];
  };
  const zoom = (from, to) => show(partOf(shown, from, to, whole));
  onDrag(canvas, selection, zoom);
  withTip(canvas, (x, y) => {
    const lane = lanes[Math.floor((y - rulerHeight) / rowHeight)];
    const nsPerPixel = (shown[1] - shown[0]) / canvas.clientWidth;
    return lane && describeSlice(lane, shown[0] + x * nsPerPixel, 3 * nsPerPixel);
  });
  return card(
    "Timeline",
    make(
      "div.row",
      button("Whole run", () => show(whole)),
      work && button("GPU work", () => show(work)),
      button("Zoom in", () => zoom(0.25, 0.75)),
      button("Zoom out", () => zoom(-0.5, 1.5)),
      button("Earlier", () => zoom(-0.5, 0.5)),
      button("Later", () => zoom(0.5, 1.5)),
      position,
    ),
    chart((width) => show(shown, width)),
    timelineRemark(result, lanes),
  );
}
