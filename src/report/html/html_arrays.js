// Plots of arrays, from the columns and cells that commands/page/plots.c makes.

const levelDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const levelOf = (digit) => levelDigits.indexOf(digit) / (levelDigits.length - 1);

// A column is its least, median and greatest finite value, and then the counts of these.
const oddValues = [
  { key: "minus_infinities", name: "-inf", place: 3, tone: "bad", edge: "bottom" },
  { key: "infinities", name: "+inf", place: 4, tone: "bad", edge: "top" },
  { key: "nans", name: "NaN", place: 5, tone: "violet", edge: "top" },
];

function describeValues(plot) {
  const odd = oddValues.filter(({ key }) => plot[key] > 0);
  const range = isKnown(plot.least)
    ? `${odd.length ? "finite values" : "values"} from ${units.number(plot.least)} to ${units.number(plot.greatest)}`
    : "no finite value";
  return [range, ...odd.map(({ key, name }) => `${units.count(plot[key])} ${name}`)].join("; ");
}

// The indices of a column's first and last elements.
function columnEnds(plot, column) {
  return [column * plot.column_width, Math.min((column + 1) * plot.column_width, plot.count) - 1];
}

function axisValue({ axis, count }, index) {
  return axis ? axis.first + ((axis.last - axis.first) * index) / Math.max(count - 1, 1) : index;
}

function describeColumn(plot, column) {
  const [first, last] = columnEnds(plot, column);
  const [least, median, greatest] = plot.columns[column].map((value) => units.number(value));
  const odd = oddValues.filter(({ place }) => plot.columns[column][place] > 0);
  return present([
    first === last ? `[${first}]` : `[${first} to ${last}]`,
    plot.axis && `${plot.axis.name} ≈ ${units.number(axisValue(plot, (first + last) / 2))}`,
    isKnown(plot.columns[column][1]) &&
      (first === last ? median : `median ${median}, from ${least} to ${greatest}`),
    odd.map(({ name, place }) => `${units.count(plot.columns[column][place])} ${name}`),
  ]).join("\n");
}

function drawDensity(plot, { left, right, y }) {
  const rows = plot.density.length / plot.columns.length;
  const ink = [1, 3, 5].map((at) => parseInt(colourOf("blue").slice(at, at + 2), 16));
  const canvas = bitmap("density", plot.columns.length, rows, (column, row) => {
    const level = levelOf(plot.density[column * rows + rows - 1 - row]);
    return [...ink, level > 0 ? 70 + 185 * level : 0];
  });
  // The last column may be narrower than the others.
  const width = ((right - left) * plot.columns.length * plot.column_width) / plot.count;
  return Object.assign(canvas, {
    style: `left: ${left}px; width: ${width}px; top: ${y(plot.greatest)}px;
            height: ${y(plot.least) - y(plot.greatest)}px`,
  });
}

// Medians that are far apart are not joined, since no value need lie between them.
function drawMedians(plot, places, y) {
  const isReduced = plot.column_width > 1;
  const heights = plot.columns.map(([, median]) => (isKnown(median) ? y(median) : NaN));
  const steps = heights.map((height, i) => {
    const isJoined = Math.abs(height - heights[i - 1]) < (isReduced ? 6 : Infinity);
    const point = `${places[i].toFixed(1)} ${height.toFixed(1)}`;
    return Number.isNaN(height) ? "" : isJoined ? `L${point}` : `M${point}h0`;
  });
  const look = `stroke-linecap: round; stroke-width: 1.3; ${isReduced ? "stroke: var(--ink)" : ""}`;
  const dot = (cy, i) =>
    !Number.isNaN(cy) && shape("circle.fill.blue", { cx: places[i], cy, r: 3 });
  return [
    shape("path.medians.stroke.blue", { d: steps.join(""), style: look }),
    plot.count <= 128 && heights.map(dot),
  ];
}

function drawOddValues(plot, places, edges) {
  return oddValues.map(({ key, place, tone, edge }) => {
    const marks = plot.columns.map((column, i) => {
      const tail = edge === "top" ? 7 : -7;
      return column[place] > 0 ? `M${places[i].toFixed(1)} ${edges[edge]}l-3.5 ${tail}h7z` : "";
    });
    return plot[key] > 0 && shape(`path.${key}.fill.${tone}`, { d: marks.join("") });
  });
}

function drawColumns(plot, caption, width) {
  const [first, last] = [-0.5, plot.count - 0.5].map((index) => axisValue(plot, index));
  const across = plot.axis
    ? linearAxis(first, last, tickNumber)
    : linearAxis(first, last, units.count, 1);
  const [least, greatest] = [plot.least ?? 0, plot.greatest ?? 0];
  const margin = greatest / 25 - least / 25;
  const ends = [
    Math.max(least - margin, -Number.MAX_VALUE),
    Math.min(greatest + margin, Number.MAX_VALUE),
  ];
  const height = Math.min(Math.max(width / 2.8, 230), 360);
  const axes = frame(width, height, across, linearAxis(...ends, tickNumber), {
    title: caption,
    caption,
  });
  const { svg, left, right } = axes;
  const places = plot.columns.map((_, column) => {
    const middle = sumOf(columnEnds(plot, column)) / 2 + 0.5;
    return left + ((right - left) * middle) / plot.count;
  });
  fill(svg, [drawMedians(plot, places, axes.y), drawOddValues(plot, places, axes)]);
  withTip(svg, (x) => {
    const column = Math.floor((((x - left) / (right - left)) * plot.count) / plot.column_width);
    return plot.columns[column] && describeColumn(plot, column);
  });
  return [plot.density && least < greatest && drawDensity(plot, axes), svg];
}

function columnPlot(plot, caption, noun) {
  const odd = oddValues.filter(({ key }) => plot[key] > 0);
  return [
    chart((width) => drawColumns(plot, caption, width)),
    odd.length > 0 &&
      legend(odd.map(({ tone, name, edge }) => [tone, `${name}, marked along the ${edge}`])),
    plot.column_width > 1 &&
      remark(
        `Reduced to ${units.count(plot.columns.length)} columns of ${counted(plot.column_width, noun)}. `,
        "The shade shows where all of a column's finite values lie, and the line is their median.",
      ),
  ];
}

function imagePlot(plot) {
  const { image } = plot;
  const width = Math.ceil(image.row_length / image.cell_width);
  const height = image.cells.length / width;
  const canvas = bitmap("image", width, height, (x, y) => {
    const level = levelOf(image.cells[y * width + x]);
    return level < 0 ? [255, 40, 40, 255] : [...rampColour(level), 255];
  });
  const aspect = Math.min(Math.max(image.row_length / image.rows, 1 / 3), 6);
  canvas.style = `width: ${440 * aspect}px; aspect-ratio: ${aspect}`;
  const isReduced = image.cell_width * image.cell_height > 1;
  return [
    canvas,
    isKnown(image.least) && rampLegend(units.number(image.least), units.number(image.greatest)),
    remark(
      `${counted(image.rows, "row")} of ${units.count(image.row_length)}, the first at the top`,
      plot.shape_guessed ? "; the shape is guessed from the launch. " : ". ",
      isReduced &&
        `Reduced: a pixel is the mean of ${image.cell_height} x ${image.cell_width} elements. `,
      image.cells.includes("!") && "Red holds an infinity or a NaN.",
    ),
  ];
}

function arrayCard(plot) {
  return card(
    [make("span", plot.name), make("span.dim", ` ${plot.type}[${plot.count}], after one run`)],
    make("p", describeValues(plot)),
    plot.image ? imagePlot(plot) : columnPlot(plot, plot.axis?.name ?? "index", "element"),
  );
}

function arrayCards(result) {
  const plots = pageData(result).arrays ?? [];
  const missing = (result.written ?? []).length - plots.length;
  return [
    plots.filter((plot) => !plot.image).map(arrayCard),
    pair(plots.filter((plot) => plot.image).map(arrayCard)),
    missing > 0 &&
      pageData(result).arrays &&
      remark(`Changed but not drawn: ${counted(missing, "array")}. --save writes any array.`),
  ];
}
