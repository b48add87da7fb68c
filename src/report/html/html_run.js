// The pages of `run`, and of its sweeps.

const fasterOrSlower = (speedup) =>
  `${units.ratio(Math.max(speedup, 1 / speedup))} ${speedup >= 1 ? "faster" : "slower"}`;

function timeTile(label, time) {
  if (!isKnown(time?.median_ns)) return null;
  const confidence = Math.min(Math.floor(100 * time.confidence), 95);
  const interval = `${units.fineTime(time.low_ns)} to ${units.fineTime(time.high_ns)} (${confidence}%)`;
  return tile(
    label,
    units.fineTime(time.median_ns),
    isKnown(time.low_ns) ? interval : "one sample",
  );
}

function rateTiles(rates) {
  const rateTile = (label, rate, ceiling, unit) =>
    rate > 0 &&
    tile(
      label,
      units.rate(rate, unit),
      ceiling && `${units.share(rate / ceiling)} of ${units.rate(ceiling, unit)}`,
    );
  return (
    rates && [
      rateTile(
        `Memory${rates.bytes_estimated ? ", estimated" : ""}`,
        rates.bytes_per_s,
        rates.ceiling_bytes_per_s,
        "B/s",
      ),
      rateTile("Arithmetic", rates.flops_per_s, rates.ceiling_flops_per_s, "FLOP/s"),
    ]
  );
}

function runTiles({ time, rates, resources, reference }) {
  const withCopies = reference?.speedup_with_copies;
  return [
    timeTile("Median time", time),
    rateTiles(rates),
    isKnown(resources?.registers) &&
      tile(
        "Occupancy, at most",
        units.share(resources.occupancy),
        counted(resources.registers, "register"),
      ),
    reference &&
      tile(
        `Against ${reference.name}()`,
        fasterOrSlower(reference.speedup),
        withCopies ? `with copies, ${fasterOrSlower(withCopies)}` : "on one CPU thread",
      ),
  ];
}

function callPhasesCard(result) {
  const phases = [
    ["startup", "start-up", "grey"],
    ["compile", result.compile_cached ? "compile (cached)" : "compile", "violet"],
    ["allocate", "allocate", "olive"],
    ["upload", "upload", "teal"],
    ["kernel", "kernel", "blue"],
    ["download", "download", "teal"],
  ];
  const rows = phases.map(([key, label, tone]) => {
    const value = result.phases_ns?.[key];
    return { label, tone, value, shown: units.time(value) };
  });
  const whole = units.time(sumOf(rows.map((row) => row.value)));
  return rows.every((row) => isKnown(row.value)) && card(`A whole call takes ${whole}`, bars(rows));
}

function clocksCard({ clocks }) {
  const rows = (clocks ?? []).map((row) => ({
    label: methodOf(row),
    value: row.median_ns,
    shown: isKnown(row.median_ns) ? units.fineTime(row.median_ns) : "not measured",
    tone: row.cache === "warm" ? "warn" : "blue",
  }));
  return (
    clocks &&
    card(
      "By each clock",
      bars(rows),
      remark(
        "The host clock adds the launch and the wait. Events and CUPTI need a GPU: events have their ",
        "overhead taken off, and CUPTI reads the kernel's own start and end. A warm cache still holds ",
        "the last launch's data.",
      ),
    )
  );
}

function blockClocksCard(result) {
  const clocks = result.block_clocks;
  if (!clocks) return null;
  const { blocks } = pageData(result);
  const loads = clocks.multiprocessors;
  const rows = [
    ["least", "min"],
    ["median", "median"],
    ["mean", "mean"],
    ["most", "max"],
  ].map(([label, key]) => ({
    label,
    value: clocks[`${key}_cycles`],
    shown: units.count(clocks[`${key}_cycles`]),
  }));
  return card(
    "Cycles a block",
    make(
      "p",
      `${units.count(clocks.mean_cycles)} on average, give or take ${units.count(clocks.sd_cycles)}. `,
      `${counted(loads.used, "multiprocessor")} ran ${spanOf(loads.fewest_blocks, loads.most_blocks)} of the blocks each, `,
      `and were busy ${units.share(loads.balance)} of the time.`,
    ),
    blocks && columnPlot(blocks, "block", "block"),
    bars(rows),
  );
}

function printedCard(result) {
  const show = (array) => {
    const values = array.values.map((value) => datum(array.type, value));
    const rest = array.count - values.length;
    const end = rest > 0 ? `, and ${units.count(rest)} more` : "";
    return make("pre.command", `${array.name} = [${values.join(", ")}${end}]`);
  };
  return card(
    "Printed",
    result.kernel_output && make("pre", result.kernel_output),
    result.printed?.map(show),
  );
}

function runPage(result) {
  if (result.sweep) return runSweepPage(result);
  const time = result.time?.median_ns;
  const findings = findingsCard(result);
  return [
    verdict({
      subject: subjectOf(result),
      tone: checkTone(result.check?.verdict),
      headline: `${clipped(result.kernel, 80)} ${isKnown(time) ? `takes ${units.fineTime(time)}` : "was not timed"}`,
      details: [make("span", describeCheck(result.check))],
      tiles: runTiles(result),
      ...failureOf(result),
    }),
    hasFailed(result) && findings,
    pair(callPhasesCard(result), samplesCard(result.time)),
    !hasFailed(result) && findings,
    arrayCards(result),
    blockClocksCard(result),
    pair(clocksCard(result), jobCard(result)),
    printedCard(result),
  ];
}

const timePoint = (time) => ({ value: time?.median_ns, low: time?.low_ns, high: time?.high_ns });

function sweepCurves({ name, points }) {
  const labels = points.map((point) => point.value);
  const series = (name, figureOf) => ({
    name,
    points: points.map((point) => ({ value: figureOf(point) })),
  });
  const times = [
    { name: "kernel", points: points.map((point) => timePoint(point.time)) },
    { name: "reference", points: points.map((point) => timePoint(point.reference?.time)) },
  ];
  const speedups = [
    series("kernel alone", (point) => point.reference?.speedup),
    series("with copies", (point) => point.reference?.speedup_with_copies),
  ];
  const rate = (title, key, unit) => {
    const own = series("kernel", (point) => point.rates?.[key]);
    const ceiling = series(
      "measured ceiling",
      (point) => point.rates?.[key] && point.rates[`ceiling_${key}`],
    );
    return card(
      title,
      curves(name, labels, [own, { ...ceiling, isLimit: true }], (value) =>
        units.rate(value, unit),
      ),
    );
  };
  const cycles = series("mean", (point) => point.block_clocks?.mean_cycles);
  return pair(
    card("Time", curves(name, labels, times, units.fineTime, tickTime)),
    rate("Memory rate", "bytes_per_s", "B/s"),
    rate("Arithmetic rate", "flops_per_s", "FLOP/s"),
    card("Cycles a block", curves(name, labels, [cycles], units.count)),
    card(
      "Speed-up over the reference",
      curves(name, labels, speedups, units.ratio, (tick) => `${tickNumber(tick)}x`),
    ),
  );
}

function runSweepPage(result) {
  const { name, points } = result.sweep;
  const timed = points.filter((point) => isKnown(point.time?.median_ns));
  timed.sort((one, other) => one.time.median_ns - other.time.median_ns);
  const at = (point) => `${units.fineTime(point.time.median_ns)} at ${name}=${point.value}`;
  const columns = [
    [name, (point) => String(point.value)],
    ["grid", (point) => units.extents(point.launch.grid)],
    ["block", (point) => units.extents(point.launch.block)],
    ["time", (point) => units.fineTime(point.time?.median_ns)],
    ["memory", ({ rates }) => rates?.bytes_per_s > 0 && units.rate(rates.bytes_per_s, "B/s")],
    [
      "cycles a block",
      (point) => point.block_clocks && units.count(point.block_clocks.mean_cycles),
    ],
    ["speed-up", ({ reference }) => reference && units.ratio(reference.speedup)],
    [
      "with copies",
      ({ reference }) =>
        reference?.speedup_with_copies && units.ratio(reference.speedup_with_copies),
    ],
    ["check", (point) => checkCell(point.check)],
  ];
  return [
    verdict({
      subject: subjectOf(result),
      tone: "blue",
      headline:
        timed.length > 1
          ? `From ${at(timed[0])} to ${at(timed.at(-1))}`
          : (timed.map(at)[0] ?? "Not timed"),
      details: [
        timed.length > 0 &&
          `${counted(points.length, "value")} of ${name}; ${methodsOf(timed.map((point) => point.time))}.`,
      ],
      ...failureOf(result),
    }),
    findingsCard(result),
    sweepCurves(result.sweep),
    card("Every value", table(points, columns, 40), cutRemark(result.sweep, "points")),
  ];
}
