// The page of `tune`.

const describeConfig = (config) =>
  Object.entries(config)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
const works = (trial) => trial.status === "ok";

// For each value of `keyOf`, its best trial. The trials come fastest first, and failures last.
function bestBy(trials, keyOf) {
  const best = new Map();
  for (const trial of trials) {
    const key = keyOf(trial.config);
    if (!best.has(key)) best.set(key, trial);
  }
  return best;
}

// The names that vary, starting with the one whose value matters most.
function namesByEffect({ space, trials }) {
  const effect = (name) => {
    const times = [...bestBy(trials.filter(works), (config) => config[name]).values()];
    return times.length > 0 ? times.at(-1).median_ns / times[0].median_ns : 1;
  };
  const names = Object.keys(space).filter((name) => space[name].length > 1);
  const effects = new Map(names.map((name) => [name, effect(name)]));
  return names.sort((one, other) => effects.get(other) - effects.get(one));
}

// The values that were tried; of very many, those with the best times.
function valuesShown({ space, trials }, name, most) {
  const tried = [...bestBy(trials, (config) => config[name]).keys()];
  const kept = new Set(tried.slice(0, most));
  return { values: space[name].filter((value) => kept.has(value)), isCut: tried.length > most };
}

function heatCell(trial, fastest, slowest) {
  if (!trial) return make("td", "·");
  const words = describeConfig(trial.config);
  if (!works(trial)) return withTip(make("td", toned("bad", trial.status)), () => words);
  const ratio = trial.median_ns / fastest.median_ns;
  const share = 1 - Math.log(ratio) / Math.log(slowest);
  const cell = make(trial === fastest ? "td.best" : "td", units.time(trial.median_ns));
  cell.style.background = `rgb(${rampColour(share)})`;
  cell.style.color = share > 0.45 ? "#000" : "#fff";
  return withTip(cell, () => `${words}\n${units.ratio(ratio)} the best time`);
}

function heatTable(result, down, across) {
  const [rows, columns] = [down, across].map((name) => valuesShown(result, name, 32));
  const keyOf = (row, column) => JSON.stringify([row, column]);
  const best = bestBy(result.trials, (config) => keyOf(config[down], config[across]));
  const fastest = result.trials[0];
  const times = [...best.values()].filter(works).map((trial) => trial.median_ns);
  // A scale of at least 1.25, so that noise does not look like a difference.
  const slowest = Math.max(greatestOf(times) / fastest.median_ns, 1.25);
  const line = (row) =>
    make(
      "tr",
      make("th", String(row)),
      columns.values.map((column) => heatCell(best.get(keyOf(row, column)), fastest, slowest)),
    );
  const headings = make(
    "tr",
    make("th", `${down} \\ ${across}`),
    columns.values.map((value) => make("th", String(value))),
  );
  return [
    make("div.scroller", make("table.heat", headings, rows.values.map(line))),
    rampLegend(`${units.ratio(slowest)} the best time`, "the best"),
    remark(
      "Each cell is the best trial with its two values; a dot was not tried. ",
      (rows.isCut || columns.isCut) && "Of each name, only the 32 best values are shown.",
    ),
  ];
}

function heatCard(result, names) {
  if (names.length < 2) return null;
  const holder = make("div");
  const choices = [0, 1].map((index) => {
    const choice = make(
      "select",
      names.map((name) => make("option", name)),
    );
    return Object.assign(choice, { selectedIndex: index });
  });
  const draw = () =>
    holder.replaceChildren(
      ...present(heatTable(result, ...choices.map((choice) => names[choice.selectedIndex]))),
    );
  choices.forEach((choice) => choice.addEventListener("change", draw));
  draw();
  const controls = make(
    "div.row.dim",
    make("label", "Rows ", choices[0]),
    make("label", "Columns ", choices[1]),
  );
  return card("Heat map", names.length > 2 && controls, holder);
}

function effectsCard(result, names) {
  const group = (name) => {
    const best = bestBy(result.trials, (config) => config[name]);
    const { values, isCut } = valuesShown(result, name, 16);
    return values.map((value) => {
      const trial = best.get(value);
      return {
        label: `${name}=${value}`,
        value: works(trial) ? trial.median_ns : 0,
        shown: works(trial) ? units.fineTime(trial.median_ns) : toned("bad", trial.status),
        tone: trial === result.trials[0] ? "good" : "grey",
        isCut,
      };
    });
  };
  const rows = names.flatMap(group);
  return (
    names.length > 0 &&
    card(
      "The best time with each value",
      bars(rows),
      remark(rows.some((row) => row.isCut) && "Of each name, only the 16 best values are shown."),
    )
  );
}

function tuneVerdict(result) {
  const { best, trials, against, baseline } = result;
  const triedCount = result["#trials"] ?? trials.length;
  const working = trials.filter(works);
  const basis = {
    baseline: describeConfig(baseline ?? {}) || "the job as given",
    expect: "the expected values",
    reference: "the reference",
  }[against];
  const isWhole = !result["#trials"];
  return verdict({
    subject: subjectOf(result),
    tone: best && basis ? "good" : best || !hasFailed(result) ? "warn" : "bad",
    headline: best
      ? `${units.fineTime(best.median_ns)} with ${describeConfig(best.config)}`
      : working.length > 0
        ? "No configuration is named the best"
        : "No configuration worked",
    details: [
      basis
        ? `Each trial's output was checked against ${basis}.`
        : toned("warn", "No output was checked."),
      best?.command && make("code", best.command),
    ],
    tiles: [
      tile(
        "Tried",
        units.count(triedCount),
        `of ${counted(result.configurations, "configuration")}`,
      ),
      isWhole && tile("Failed", units.count(trials.length - working.length)),
      isWhole &&
        working.length > 1 &&
        tile(
          "The slowest",
          units.fineTime(working.at(-1).median_ns),
          `${units.ratio(working.at(-1).median_ns / working[0].median_ns)} the best time`,
        ),
      result.shard?.count > 1 && tile("Shard", `${result.shard.index}/${result.shard.count}`),
    ],
    ...(best && failureOf(result)),
  });
}

function tunePage(result) {
  const names = result.best ? namesByEffect(result) : [];
  const working = result.trials.filter(works);
  const failed = result.trials.filter((trial) => !works(trial));
  const config = ["configuration", (trial) => describeConfig(trial.config), "words"];
  const ranking = [
    config,
    ["time", (trial) => units.fineTime(trial.median_ns)],
    [
      "interval",
      (trial) =>
        isKnown(trial.low_ns) &&
        `${units.fineTime(trial.low_ns)} to ${units.fineTime(trial.high_ns)}`,
    ],
    ["to the best", (trial) => units.ratio(trial.median_ns / working[0].median_ns)],
  ];
  const failures = [
    config,
    ["outcome", (trial) => toned("bad", trial.status)],
    ["message", (trial) => clipped(trial.message ?? "", 400), "words"],
  ];
  return [
    tuneVerdict(result),
    findingsCard(result),
    pair(heatCard(result, names), effectsCard(result, names)),
    working.length > 0 &&
      card(
        "Fastest first",
        table(working, ranking, 10),
        remark(methodsOf(working)),
        cutRemark(result, "trials"),
      ),
    failed.length > 0 && card("Failed", table(failed, failures, 5)),
    jobCard(result, "The baseline's job"),
  ];
}
