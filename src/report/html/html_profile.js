// The page of `profile`.

// A key, a label, a tone, a meaning, and whether it is shown when it took no time.
const programPhases = [
  ["startup", "start-up", "grey", "until CUDA and its context were ready", true],
  ["compile", "JIT", "violet", "at most: host work before a module load", false],
  ["loading", "loading", "violet", "modules, and the driver's compiler", true],
  ["allocation", "allocation", "olive", "", true],
  ["copies", "copies", "teal", "with the host's part of their calls", true],
  ["kernels", "kernels", "blue", "", true],
  ["idle", "GPU idle", "warn", "host work, and gaps between launches", true],
  ["exit", "exit", "grey", "from exit() until the process had gone", false],
  ["profiler", "profiler", "grey", "setting up and finishing the recording", false],
  ["paused", "paused", "grey", "outside the profiler start and stop calls", false],
];

function programPhasesCard({ phases_ns: phases, wall_ns: wall, runs }) {
  if (!phases) return null;
  const shown = programPhases.filter(
    ([key, , , , isAlwaysShown]) => phases[key] > 0 || isAlwaysShown,
  );
  const rows = shown.map(([key, label, tone, meaning]) => ({
    label: [label, meaning && make("span.dim.meaning", ` ${meaning}`)],
    tone,
    value: phases[key],
    shown: [
      units.time(phases[key]),
      make("span.dim", ` ${((100 * phases[key]) / wall).toFixed(1)}%`),
    ],
  }));
  return card(
    `Where ${units.time(wall)} went${runs.length > 1 ? ", in the mean run" : ""}`,
    bars(rows),
  );
}

// The explained kernel with the greatest gain that keeps its output.
function bestExplained({ explained = [] }) {
  const helped = explained.filter((entry) => fixesOf(entry.identical).length > 0);
  return helped.sort((one, other) => other.identical.speedup - one.identical.speedup)[0];
}

function describeEnding(runs) {
  const [{ signal, exit_status: exitStatus }] = runs;
  if (runs.length > 1)
    return `Merged from ${runs.length} runs: the phases are means, the rest totals.`;
  if (signal) return toned("bad", `The program was ended by signal ${signal}.`);
  return exitStatus > 0 && toned("bad", `The program's exit status was ${exitStatus}.`);
}

function profileOutcome(result) {
  const { runs, findings, phases_ns: phases, wall_ns: wall } = result;
  const wrong = result.explained?.find(hasFailed);
  const best = bestExplained(result);
  const isBad = wrong || hasFailed(result) || runs.some((run) => run.signal || run.exit_status > 0);
  const tone = isBad ? "bad" : findings.length > 0 || best || !phases ? "warn" : "good";
  if (!phases) return { tone, headline: "Nothing was recorded" };
  if (wrong) return { tone, headline: `${clipped(wrong.short_name, 60)} has a bug` };
  if (!best)
    return {
      tone,
      headline: `Kernels take ${units.share(phases.kernels / wall)} of ${units.time(wall)}`,
    };
  const gain = units.ratio(best.identical.speedup);
  return {
    tone,
    headline: `${clipped(best.short_name, 60)} can be ${gain} faster, with the same output`,
  };
}

function profileTiles(result) {
  const { phases_ns: phases, imbalance } = result;
  const calls = (key) => counted(sumOf(result[key].map((row) => row.calls)), "call");
  const workTile = (label, key) =>
    tile(label, units.time(phases[key]), !result[`#${key}`] && calls(key));
  const slowest = `rank ${imbalance?.slowest_rank} against the mean`;
  return [
    tile("Wall time", units.time(result.wall_ns)),
    phases && [
      workTile("Kernels", "kernels"),
      workTile("Copies", "copies"),
      tile("GPU idle", units.time(phases.idle)),
    ],
    isKnown(imbalance?.ratio) && tile("Imbalance", units.ratio(imbalance.ratio), slowest),
  ];
}

function profileVerdict(result) {
  const { runs, devices, capture, dropped_records: dropped } = result;
  const [foremost] = errorsOf(result).concat(result.findings);
  const subject = ["warpwatch profile", clipped(runs[0].command, 200), devices[0]?.name];
  const summary = (found) => [
    toned(severityTone(found), `${found.rule}: `),
    clipped(found.message, 400),
  ];
  return verdict({
    ...profileOutcome(result),
    subject: present(subject).join(" · "),
    details: [
      describeEnding(runs),
      foremost && make("span", summary(foremost)),
      result.phases_ns &&
        !foremost &&
        !result.explained &&
        "No rule found anything worth changing.",
      dropped > 0 && toned("warn", `Lost: ${counted(dropped, "record")}.`),
      capture && `One launch of ${clipped(capture.kernel, 200)} is captured in ${capture.folder}.`,
    ],
    tiles: profileTiles(result),
  });
}

function explainedView(entry) {
  const title = (tone, words) =>
    make("h3", clipped(entry.short_name, 200), ": ", toned(tone, words));
  if (entry.refused)
    return make("div.explained", title("grey", "not explained"), make("p", entry.refused));
  const { tone, headline, detail } = explainOutcome(entry);
  return make(
    "div.explained",
    title(tone, headline),
    make("p", detail),
    remark(
      `Replayed from ${entry.file ?? "its machine code"} on the program's data, in `,
      describeLaunch(entry.launch),
      ".",
    ),
    ladder(entry),
    fixesBesideSource(entry),
    headroomCard(entry),
    costCard(entry),
    warpCard(entry),
    patchView(entry),
    entry.notes?.map((note) => remark(note)),
  );
}

function profileFindingsCard(result) {
  const view = (found) =>
    make(
      `div.finding.${severityTone(found)}`,
      make("b", found.rule),
      isKnown(found.stake_ns) && [
        `: ${units.time(found.stake_ns)} at stake, ${units.share(found.stake_ns / result.wall_ns)} of the wall time`,
        result.runs.length > 1 && make("span.dim", " (in the mean run; the evidence is of all)"),
      ],
      (found.line || found.function) && make("p.dim", `At ${placeOfSite(found)}`),
      make("p", found.message),
      found.remedy && make("p", make("span.dim", "Remedy: "), found.remedy),
    );
  return card("Findings", result.findings.map(view), cutRemark(result, "findings"));
}

const rareCount = (count) => count > 0 && units.count(count);

function copyName({ name, memory }) {
  const spelled = {
    HtoD: "host to device",
    DtoH: "device to host",
    DtoD: "device to device",
    PtoP: "GPU to GPU",
  };
  return `${spelled[name] ?? name}${memory && memory !== "device" ? `, ${memory}` : ""}`;
}

function timedTable(result, key, title, tone, nameOf, moreColumns) {
  const rows = result[key];
  const longest = greatestOf(rows.map((row) => row.total_ns ?? 0));
  const columns = [
    ["name", nameOf, "words"],
    ["", (row) => bar(row.total_ns / longest, tone)],
    ["total", (row) => units.time(row.total_ns)],
    ["calls", (row) => units.count(row.calls)],
    ["mean", (row) => units.time(row.mean_ns)],
    ["longest", (row) => units.time(row.max_ns)],
    ...moreColumns,
  ];
  return rows.length > 0 && card(title, table(rows, columns), cutRemark(result, key));
}

function workTable(result, key, title, nameOf) {
  const columns = [
    ["name", nameOf, "words"],
    ["kernels", (row) => units.count(row.kernels)],
    ["time", (row) => units.time(row.kernel_ns)],
    ["copies", (row) => units.count(row.copies)],
    ["time", (row) => units.time(row.copy_ns)],
  ];
  return result[key].length > 1 && card(title, table(result[key], columns), cutRemark(result, key));
}

function profileTables(result) {
  const kernelName = (row) =>
    withTip(make("span", clipped(row.short_name, 300)), () => clipped(row.name, 1000));
  const rangeName = (row) => clipped(present([row.domain, row.name]).join(": "), 300);
  const processName = (row) =>
    `${isKnown(row.rank) ? `rank ${row.rank}, ` : ""}${row.pid}: ${clipped(row.command, 80)}`;
  return [
    timedTable(result, "kernels", "Kernels", "blue", kernelName, [
      ["blocks", (row) => spanOf(row.min_blocks, row.max_blocks)],
      ["threads", (row) => spanOf(row.min_threads, row.max_threads)],
      ["in graphs", (row) => rareCount(row.graph_calls)],
    ]),
    timedTable(result, "copies", "Copies", "teal", copyName, [
      ["bytes", (row) => units.bytes(row.bytes)],
      ["rate", (row) => units.rate(row.bytes_per_s, "B/s")],
    ]),
    timedTable(result, "api", "API calls", "olive", (row) => row.name, [
      ["failed", (row) => rareCount(row.failed_calls)],
      ["start-up", (row) => row.startup_ns > 0 && units.time(row.startup_ns)],
    ]),
    timedTable(result, "ranges", "NVTX ranges", "violet", rangeName, [
      ["its thread's GPU work", (row) => units.time(row.gpu_ns)],
    ]),
    workTable(
      result,
      "streams",
      "Streams",
      (row) => `${row.stream} on GPU ${row.device}, process ${row.pid}`,
    ),
    workTable(
      result,
      "devices",
      "GPUs",
      (row) => `${row.device}: ${present([row.name, row.host]).join(" on ")}`,
    ),
    workTable(result, "processes", "Processes", processName),
  ];
}

function profilePage(result) {
  return [
    profileVerdict(result),
    card("What would make the kernels faster", result.explained?.map(explainedView)),
    profileFindingsCard(result),
    sitesCard(result),
    programPhasesCard(result),
    timelineCard(result),
    profileTables(result),
  ];
}
