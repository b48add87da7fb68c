// What the pages about a job share: its launch, its check, its findings and its source.

const pageData = (result) => result["(page)"] ?? {};
const errorsOf = (result) => result.findings.filter((found) => found.severity === "error");
const isMismatch = (result) => result.check?.verdict === "mismatch";
const hasFailed = (result) => errorsOf(result).length > 0 || isMismatch(result);
const hasSamples = (time) => time?.samples_ns?.length > 0;
const clockName = (clock) => ({ cupti: "CUPTI", host: "host clock" })[clock] ?? clock;
const methodOf = (time) => `${clockName(time.clock)}, ${time.cache} cache`;
const methodsOf = (times) =>
  [...new Set(times.filter((time) => time?.clock).map(methodOf))].join(" and ") ||
  "nothing was timed";
const severityTone = (found) => (found.severity === "error" ? "bad" : "warn");
const checkTone = (word) => (word === "mismatch" ? "bad" : word === "unchecked" ? "warn" : "good");
const checkCell = (check) => check && toned(checkTone(check.verdict), check.verdict);

// The shortest digits that read back as the same element.
function datum(type, value) {
  for (let digits = 1; type === "float32" && isKnown(value) && digits < 10; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

function subjectOf(result) {
  const { kernel, file, device } = result;
  const where = device?.kind === "cpu" ? ` (the CPU, ${device.multiprocessors} threads)` : "";
  return present([
    `warpwatch ${result.kind}`,
    kernel && `${kernel}${file ? ` in ${file}` : ""}`,
    device && `${device.name}${where}`,
  ]).join(" · ");
}

function describeCheck(check) {
  if (!check) return null;
  if (check.verdict === "unchecked") return [toned("warn", "Unchecked: "), check.reason];
  const isSample = check.blocks_checked < check.blocks;
  const basis = {
    reference: `${check.reference}()`,
    expect: "the expected values",
    baseline: "the first entry",
    cpu: "the same source on the CPU",
  }[check.against];
  const outcome = {
    match: "Matches",
    rounding: "Matches, but for rounding,",
    mismatch: "Differs from",
  };
  return [
    toned(checkTone(check.verdict), outcome[check.verdict] ?? check.verdict),
    ` ${basis ?? "what was expected"}`,
    isSample &&
      `, in a sample of ${units.count(check.blocks_checked)} of ${counted(check.blocks, "block")}`,
    ". ",
    check.against === "cpu" &&
      check.verdict !== "mismatch" &&
      "That is evidence against races and undefined behaviour, not of a right algorithm. ",
    (check.outputs ?? []).map((output) => output.message && make("div.dim", output.message)),
  ];
}

// The parts of a verdict that replace the usual ones when something is wrong.
function failureOf(result) {
  const errors = errorsOf(result);
  if (!hasFailed(result)) return {};
  return {
    tone: "bad",
    headline: errors.length > 0 ? `${counted(errors.length, "bug")} found` : "The output is wrong",
    details: [
      errors[0] && clipped(errors[0].message, 400),
      isMismatch(result) && make("span", describeCheck(result.check)),
    ],
  };
}

function describeLaunch(launch) {
  const guessed = present([launch.grid_guessed && "grid", launch.block_guessed && "block"]);
  const some = (extents, noun) =>
    `${units.extents(extents)} ${noun}${units.extents(extents) === "1" ? "" : "s"}`;
  return [
    `${some(launch.grid, "block")} of ${some(launch.block, "thread")}`,
    launch.shared_bytes > 0 && `, ${units.bytes(launch.shared_bytes)} of dynamic shared memory`,
    guessed.length > 0 && make("span.dim", ` (${guessed.join(" and ")} guessed)`),
  ];
}

function launchEntries(step) {
  const describe = ({ type, count, value, guessed, rows, columns, count_from: reach }) => [
    make("code", clipped(datum(type, value), 80)),
    make("span.dim", ` ${type}`, isKnown(count) && `[${count}]`, guessed && " (guessed)"),
    rows && make("span.dim", `, ${counted(rows, "row")} of ${counted(columns, "column")}`),
    reach && make("span.dim", ` (the kernel reaches ${reach})`),
  ];
  return [
    step.launch && ["launch", describeLaunch(step.launch)],
    ...(step.arguments ?? []).map((each) => [make("code", each.name), describe(each)]),
  ];
}

function jobCard(result, title = "The job") {
  const swaps = (result.swaps ?? []).map(([one, other]) => `, swapping ${one} with ${other}`);
  const written = result.written?.map(
    (each) => `${units.share(each.changed / each.count)} of ${each.name}`,
  );
  const entries = [
    result.main && ["from", `main()${result.main.line ? `, on line ${result.main.line}` : ""}`],
    ...launchEntries(result),
    ...(result.then ?? []).flatMap((step) => [
      ["then", make("b", step.kernel)],
      ...launchEntries(step),
    ]),
    result.iterations > 1 && ["iterations", [units.count(result.iterations), swaps]],
    written && ["written", written.join(", ") || "no array changed"],
  ];
  return (result.launch || result.arguments) && card(title, definitions(entries));
}

// The kernel's own lines, by counting braces. A wrong count only changes how much is shown.
function kernelLines(lines, start) {
  const shown = [];
  let depth = 0;
  for (let line = start; lines.has(line) && shown.length < 60; line++) {
    const code = lines.get(line);
    shown.push(line);
    depth += code.split("{").length - code.split("}").length;
    if (depth <= 0 && code.includes("}")) break;
  }
  return shown;
}

// A mark has a line, a tone and a number.
function listing(lines, numbers, marks) {
  const rows = numbers.map((line, i) => {
    const own = marks.filter((mark) => mark.line === line);
    const row = make(
      own.length > 0 ? `div.line.marked.${own[0].tone}` : "div.line",
      make("span", line),
      make("span", lines.get(line)),
      make("span", own.slice(0, 6).map(badge)),
    );
    return [i > 0 && line > numbers[i - 1] + 1 && make("div.line", make("span", "⋮")), row];
  });
  return make("div.source", rows);
}

const badge = (mark) => make(`span.badge.${mark.tone}`, mark.number);

// The kernel and the marked lines; the rest of what it reaches is folded away.
function sourceView(result, marks) {
  const { source } = pageData(result);
  if (!source) return null;
  const lines = new Map(source.lines);
  const all = [...lines.keys()];
  const near = marks.flatMap(({ line }) =>
    line ? [line - 2, line - 1, line, line + 1, line + 2] : [],
  );
  const wanted = new Set([...kernelLines(lines, source.kernel_line), ...near]);
  const shown = all.filter((line) => wanted.has(line));
  const rest = `What the kernel reaches${source.is_cut ? `, up to line ${all.at(-1)}` : ""}`;
  return make(
    "div",
    shown.length > 0 && listing(lines, shown, marks),
    shown.length < all.length && folded(rest, () => listing(lines, all, marks)),
  );
}

function findingMarks(result, findings, firstNumber = 1) {
  return findings.map((found, i) => ({
    found,
    number: firstNumber + i,
    tone: severityTone(found),
    line: found.file === result.file ? found.line : null,
  }));
}

function findingView(mark) {
  const { rule, severity, file, line, message, stake_ns: stake, declined } = mark.found;
  const place = line ? ` ${severity}, at ${file}:${line}` : ` ${severity}`;
  return make(
    `div.finding.${mark.tone}`,
    badge(mark),
    make("b", rule),
    make("span.dim", place),
    make("p", message),
    isKnown(stake) && remark(`On a GPU, about ${units.time(stake)} is at stake.`),
    declined && remark(`Not rewritten: ${declined}.`),
  );
}

function findingsCard(result) {
  const marks = findingMarks(result, result.findings);
  const list = make("div", marks.map(findingView), cutRemark(result, "findings"));
  const source = marks.some((mark) => mark.line) && sourceView(result, marks);
  return marks.length > 0 && card("Findings", make("div.split", list, source));
}

function samplesCard(time, title = "Samples") {
  if (!hasSamples(time)) return null;
  const clock = isKnown(time.sm_clock_mhz) && `, GPU at ${Math.round(time.sm_clock_mhz)} MHz`;
  return card(
    title,
    histogram(time),
    remark(
      `${counted(time.samples, "sample")}, ${methodOf(time)}`,
      clock,
      ". The line is the median",
      isKnown(time.low_ns) ? ", and the band its interval." : ".",
    ),
  );
}

function programCard({ program }, output) {
  const entries = [
    ["program", program?.ending],
    ["launches", program && units.count(program.launches)],
  ];
  return program && card("The program", definitions(entries), output && make("pre", output));
}

function programPage(result) {
  const { program, coverage } = result;
  const isWhole = coverage.blocks_checked === coverage.blocks && program.launches > 0;
  const ending = program.timed_out
    ? { tone: "warn", headline: "No bug found before the time limit" }
    : program.exit_status !== 0 && { tone: "bad", headline: "The program failed" };
  return [
    verdict({
      subject: `${subjectOf(result)} · ${result.file}`,
      tone: isWhole ? "good" : "warn",
      headline: program.launches > 0 ? "No bug found" : "No kernel was checked",
      details: [
        `${units.count(coverage.blocks_checked)} of ${counted(coverage.blocks, "block")} had every access checked.`,
        `Not seen: ${coverage.unseen.join("; ")}.`,
      ],
      ...ending,
      ...failureOf(result),
    }),
    findingsCard(result),
    programCard(result, pageData(result).output),
  ];
}

function checkPage(result) {
  if (result.program && !result.kernel) return programPage(result);
  const { blocks_checked: checked, blocks, launches_begun: begun, launches } = result.coverage;
  const coverage =
    checked === blocks
      ? `Every access of ${counted(blocks, "block")} was checked, with these inputs and this launch.`
      : `Only ${units.count(checked)} of ${counted(blocks, "block")} were checked` +
        `${begun < launches ? `, in ${begun} of ${launches} launches` : ""}; --max-time or a smaller -n gives more.`;
  return [
    verdict({
      subject: subjectOf(result),
      tone: checked === blocks ? "good" : "warn",
      headline: "No bug found",
      ...(result.program?.exit_status && { tone: "bad", headline: "The program failed" }),
      ...failureOf(result),
      details: [coverage, `Not seen: ${result.coverage.unseen.join("; ")}.`],
    }),
    findingsCard(result),
    programCard(result),
    jobCard(result),
  ];
}
