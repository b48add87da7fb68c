// The page of `compare`, with or without a sweep.

const ratioTone = (word) => ({ faster: "good", slower: "bad", same: "blue" })[word] ?? "warn";

function describeRatio(entry, first) {
  const [name, base] = [entry, first].map((each) => clipped(each.name, 60));
  if (entry.verdict === "same") return `${name} is as fast as ${base}`;
  if (entry.verdict === "unclear") return `No clear difference between ${name} and ${base}`;
  return `${name} is ${fasterOrSlower(1 / entry.ratio)} than ${base}`;
}

function compareOutcome(result) {
  if (result.sweep) {
    const { name, points } = result.sweep;
    const names = points[0].entries.map((entry) => entry.name);
    // By the ratio, as the verdicts are: it is paired, so the medians may be in another order.
    const isLeast = (entries, { ratio }) =>
      isKnown(ratio) && !entries.some((other) => isKnown(other.ratio) && other.ratio < ratio);
    const wins = names.map(
      (_, i) => points.filter(({ entries }) => isLeast(entries, entries[i])).length,
    );
    const winner = wins.indexOf(greatestOf(wins));
    const share = `${wins[winner]} of ${counted(points.length, "value")} of ${name}`;
    return {
      tone: "blue",
      headline: `${clipped(names[winner], 60)} has the least time ratio at ${share}`,
      details: ["The table says which differences are clear."],
    };
  }
  const [first, ...others] = result.entries;
  const best = others.reduce((one, other) => (other.ratio < one.ratio ? other : one));
  return {
    tone: ratioTone(best.verdict),
    headline: describeRatio(best, first),
    details: [
      ...others.filter((entry) => entry !== best).map((entry) => `${describeRatio(entry, first)}.`),
      result.check && make("span", describeCheck(result.check)),
    ],
  };
}

function compareFailure(result) {
  const errors = errorsOf(result);
  if (isMismatch(result))
    return { tone: "bad", headline: "An entry's output is wrong", details: [result.check.reason] };
  const bugs = errors.filter((found) => found.rule !== "regression");
  if (bugs.length > 0) return failureOf({ findings: bugs });
  return errors.length > 0 && { tone: "bad", details: errors.map((found) => found.message) };
}

function entriesCard(result) {
  const rows = (result.sweep?.points ?? [result]).flatMap((point) =>
    point.entries.map((entry, index) => ({ ...entry, index, value: point.value })),
  );
  const interval = (row) =>
    isKnown(row.ratio_low)
      ? `${units.fineRatio(row.ratio_low)} to ${units.fineRatio(row.ratio_high)}`
      : "unknown";
  const columns = [
    [result.sweep?.name, (row) => result.sweep && row.index === 0 && String(row.value)],
    ["entry", (row) => row.name, "words"],
    ["time", (row) => units.fineTime(row.median_ns)],
    ["ratio", (row) => units.fineRatio(row.ratio)],
    ["interval", (row) => row.index > 0 && interval(row)],
    ["verdict", (row) => row.index > 0 && toned(ratioTone(row.verdict), row.verdict)],
    [
      "output",
      (row) => (row.index > 0 || row.check?.verdict !== "unchecked") && checkCell(row.check),
    ],
  ];
  return card(
    "Against the first entry",
    table(rows, columns, 64),
    remark(`A ratio is of times, so less is faster; ${methodsOf(rows.map((row) => row.time))}.`),
    result.sweep && cutRemark(result.sweep, "points"),
  );
}

function compareSweepCurves({ name, points }) {
  const labels = points.map((point) => point.value);
  const series = (pointOf) =>
    points[0].entries.map((entry, i) => ({
      name: entry.name,
      points: points.map((point) => pointOf(point.entries[i])),
    }));
  const ratios = series((entry) => ({
    value: entry.ratio,
    low: entry.ratio_low,
    high: entry.ratio_high,
  }));
  return pair(
    card(
      "Time",
      curves(
        name,
        labels,
        series((entry) => timePoint(entry.time)),
        units.fineTime,
        tickTime,
      ),
    ),
    card(
      "Ratio to the first entry's time",
      curves(name, labels, ratios, units.fineRatio, tickNumber),
    ),
  );
}

// One scale for all, unless the entries are so far apart that each would be a single bar.
function entrySamplesCard(entries) {
  const sampled = entries.filter((entry) => hasSamples(entry.time));
  const medians = sampled.map((entry) => entry.median_ns);
  const isShared = greatestOf(medians) < 1.5 * leastOf(medians);
  const range = isShared ? sampleRange(sampled.map((entry) => entry.time)) : undefined;
  return (
    sampled.length > 0 &&
    card(
      "Samples",
      sampled.map((entry) => [make("h3", entry.name), histogram(entry.time, range, 120)]),
      remark(
        isShared ? "All are on one scale. " : "Each has its own scale. ",
        "The line is the median, and the band its interval.",
      ),
    )
  );
}

function comparePage(result) {
  const rows = result.entries?.map((entry, i) => ({
    label: entry.name,
    value: entry.median_ns,
    shown: units.fineTime(entry.median_ns),
    tone: i === 0 ? "grey" : ratioTone(entry.verdict),
  }));
  return [
    verdict({ subject: subjectOf(result), ...compareOutcome(result), ...compareFailure(result) }),
    findingsCard(result),
    result.sweep && compareSweepCurves(result.sweep),
    isKnown(rows?.[0].value) && card("Median time", bars(rows)),
    entriesCard(result),
    result.entries && entrySamplesCard(result.entries),
    jobCard(result),
  ];
}
