// Scales, axes and colours, and the charts that several pages have.

const seriesTones = ["blue", "warn", "good", "violet", "pink", "teal", "olive", "bad"];
const toneAt = (index) => seriesTones[index % seriesTones.length];
const colourOf = (tone) => getComputedStyle(document.body).getPropertyValue(`--${tone}`).trim();

// From dark blue at 0 to yellow at 1, rising in lightness, as red, green and blue.
function rampColour(share) {
  const stops = [
    [38, 24, 92],
    [48, 88, 160],
    [32, 150, 148],
    [122, 202, 98],
    [250, 232, 90],
  ];
  const place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return stops[below].map((low, i) =>
    Math.round(low + (stops[below + 1][i] - low) * (place - below)),
  );
}

// `colourAt` gives the red, green, blue and opacity of a pixel.
function bitmap(kind, width, height, colourAt) {
  const canvas = Object.assign(make(`canvas.${kind}`), { width, height });
  const pixels = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) pixels.data.set(colourAt(x, y), 4 * (y * width + x));
  }
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

function rampLegend(darkWords, lightWords) {
  const ramp = bitmap("ramp", 64, 1, (x) => [...rampColour(x / 63), 255]);
  return make("div.row.dim", darkWords, ramp, lightWords);
}

function shape(kind, attributes, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return fill(made, children);
}

const charts = [];

// `draw` makes the contents for a width, and again whenever the width or the theme changes.
function chart(draw) {
  const holder = make("div.chart");
  charts.push({ holder, draw });
  return holder;
}

function drawCharts() {
  for (const { holder, draw } of charts) {
    holder.replaceChildren(...present([draw(Math.max(holder.clientWidth, 200))]));
  }
}

function evenTicks(low, high, most, leastStep = 0) {
  const rough = Math.max(high / most - low / most, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: most + 1 }, (_, i) => (first + i) * step);
  return ticks.filter((tick) => tick <= high);
}

// Halves, so that the widest range of doubles does not overflow.
function linearAxis(low, high, format, leastStep = 0) {
  if (low === high) {
    const margin = Math.abs(low) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  return {
    share: (value) => (value / 2 - low / 2) / (high / 2 - low / 2),
    ticks: (most) => evenTicks(Math.min(low, high), Math.max(low, high), most, leastStep),
    format,
  };
}

// From zero, or logarithmic where the values span more than a factor of about 30.
function sizeAxis(values, format) {
  const [low, high] = [leastOf(values) / 1.3, greatestOf(values) * 1.3];
  if (low <= 0 || high < 50 * low) return linearAxis(0, high / 1.2 || 1, format);
  const first = Math.ceil(Math.log10(low));
  const count = Math.floor(Math.log10(high)) - first + 1;
  const powers = Array.from({ length: count }, (_, i) => 10 ** (first + i));
  const marks =
    count > 2 ? powers : [powers[0] / 10, ...powers].flatMap((each) => [each, 3 * each]);
  const ticks = marks.filter((mark) => mark >= low && mark <= high);
  return {
    share: (value) => Math.log(value / low) / Math.log(high / low),
    ticks: (most) => ticks.filter((_, i) => i % Math.ceil(ticks.length / (most + 1)) === 0),
    format,
    isLogarithmic: true,
  };
}

// With as many digits as tell neighbouring ticks apart.
const tickNumber = (value) => units.number(value, 12);

function tickTime(ns) {
  const scale = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
  ].find(([size]) => Math.abs(ns) >= size);
  return ns === 0 ? "0" : `${tickNumber(ns / (scale?.[0] ?? 1))} ${scale?.[1] ?? "ns"}`;
}

// An empty plot. x() and y() turn values into places in its `svg`.
function frame(width, height, across, up, { title, caption }) {
  const upTicks = up.ticks(Math.max(Math.floor(height / 50), 2));
  const left = 14 + 7.5 * greatestOf([1, ...upTicks.map((tick) => up.format(tick).length)]);
  const [right, top, bottom] = [width - 16, 10, height - (caption ? 42 : 24)];
  const x = (value) => left + across.share(value) * (right - left);
  const y = (value) => bottom - up.share(value) * (bottom - top);
  const svg = shape("svg", { width, height, role: "img", "aria-label": inert(title) });
  const label = (words, x, y, anchor) => shape("text", { x, y, "text-anchor": anchor }, words);
  for (const tick of upTicks) {
    svg.append(shape("line.rule", { x1: left, x2: right, y1: y(tick), y2: y(tick) }));
    svg.append(label(up.format(tick), left - 8, y(tick) + 4, "end"));
  }
  for (const tick of across.ticks(Math.max(Math.floor((right - left) / 85), 3))) {
    const words = across.format(tick);
    const middle = Math.min(x(tick), width - 3.8 * words.length);
    svg.append(shape("line.rule", { x1: x(tick), x2: x(tick), y1: bottom, y2: bottom + 5 }));
    svg.append(label(words, middle, bottom + 18, "middle"));
  }
  if (caption) svg.append(label(caption, (left + right) / 2, height - 5, "middle"));
  return { svg, x, y, left, right, top, bottom };
}

const pathThrough = (points) =>
  points.map(([x, y], i) => `${i ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

// Swept values stand at equal distances. A series has a name, and for each value a point with a
// `value` and perhaps a `low` and a `high`.
function curves(caption, labels, allSeries, format, tickFormat = format) {
  const series = allSeries.filter((each) => each.points.some((point) => point.value > 0));
  const values = series.flatMap((each) =>
    each.points.flatMap(({ value, low, high }) => [value, low, high]),
  );
  if (series.length === 0) return null;
  const up = sizeAxis(
    values.filter((value) => value > 0),
    tickFormat,
  );
  const across = {
    share: (index) => (index + 0.5) / labels.length,
    ticks: (most) =>
      [...labels.keys()].filter((i) => i % Math.ceil(labels.length / (most + 1)) === 0),
    format: (index) => clipped(String(labels[index]), 12),
  };
  const draw = (width) => {
    const { svg, x, y } = frame(width, 270, across, up, { title: "Curves", caption });
    series.forEach(({ name, points, isLimit }, which) => {
      const tone = toneAt(which);
      const known = [...points.entries()].filter(([, point]) => point.value > 0);
      const d = pathThrough(known.map(([i, point]) => [x(i), y(point.value)]));
      svg.append(shape(`path.stroke.${tone}${isLimit ? ".limit" : ""}`, { d }));
      if (isLimit) return;
      for (const [i, { value, low, high }] of known) {
        const interval =
          low > 0 &&
          pathThrough([
            [x(i), y(low)],
            [x(i), y(high)],
          ]);
        const dot = shape(`circle.fill.${tone}`, { cx: x(i), cy: y(value), r: 4 });
        withTip(dot, () => `${name}, ${caption}=${labels[i]}\n${format(value)}`);
        fill(svg, [interval && shape(`path.stroke.${tone}`, { d: interval }), dot]);
      }
    });
    return svg;
  };
  return [
    chart(draw),
    series.length > 1 && legend(series.map(({ name }, which) => [toneAt(which), name])),
    remark(up.isLogarithmic && "The vertical scale is logarithmic."),
  ];
}

// Samples far beyond the rest would squeeze those into one bar, so they are counted in words.
function sampleRange(times) {
  const ends = times.map((time) => {
    const sorted = time.samples_ns.slice().sort((one, other) => one - other);
    const at = (share) => sorted[Math.round(share * (sorted.length - 1))];
    const fence = Math.max(at(0.75) + 6 * (at(0.75) - at(0.25)), 1.05 * at(0.5), time.high_ns ?? 0);
    return [sorted[0], sorted.findLast((sample) => sample <= fence)];
  });
  const [low, high] = [leastOf(ends.flat()), greatestOf(ends.flat())];
  const margin = Math.max((high - low) / 20, high / 2000, 1);
  return [Math.max(low - margin, 0), high + margin];
}

function drawHistogram(time, [low, high], width, height) {
  const kept = time.samples_ns.filter((sample) => sample <= high);
  const binCount = Math.min(Math.max(Math.round(3 * Math.sqrt(kept.length)), 24), 60);
  const step = (high - low) / binCount;
  const counts = new Array(binCount).fill(0);
  for (const sample of kept) counts[Math.min(Math.floor((sample - low) / step), binCount - 1)]++;
  const up = linearAxis(0, greatestOf([3, ...counts]), String, 1);
  const plot = frame(width, height, linearAxis(low, high, tickTime), up, { title: "Samples" });
  const { svg, x, y, top, bottom } = plot;
  const box = (from, to, y) => ({ x: x(from), width: x(to) - x(from), y, height: bottom - y });
  if (isKnown(time.low_ns))
    svg.append(shape("rect.faint.warn", box(time.low_ns, time.high_ns, top)));
  counts.forEach((count, bin) => {
    const start = low + bin * step;
    const words = `${counted(count, "sample")} near ${units.fineTime(start + step / 2)}`;
    const place = box(start + step / 12, start + step - step / 12, y(count));
    if (count > 0) svg.append(withTip(shape("rect.bin.fill.blue", place), () => words));
  });
  const median = [
    [x(time.median_ns), top],
    [x(time.median_ns), bottom],
  ];
  return fill(svg, [shape("path.stroke.warn", { d: pathThrough(median) })]);
}

function histogram(time, range = sampleRange([time]), height = 200) {
  const beyond = time.samples_ns.filter((sample) => sample > range[1]);
  const slowest = units.time(greatestOf(beyond));
  const [drawn, taken] = [time.samples_ns.length, time["#samples_ns"]].map(units.count);
  return [
    chart((width) => drawHistogram(time, range, width, height)),
    remark(
      time["#samples_ns"] && `Drawn from ${drawn} evenly spaced quantiles of ${taken} samples. `,
      beyond.length > 0 && `Off the scale: ${counted(beyond.length, "sample")}, up to ${slowest}.`,
    ),
  ];
}
