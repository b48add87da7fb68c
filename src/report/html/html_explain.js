// The page of `explain`, whose parts also stand in a profile's.

const noticeableGain = 1.04;
const fixesOf = (tier) => tier?.fixes ?? [];
const roundingFixes = (result) => fixesOf(result.fastest).filter((fix) => !fix.keeps_bytes);

function nothingOffered(result) {
  const { rates } = result;
  const memory = rates?.bytes_per_s / rates?.ceiling_bytes_per_s;
  const arithmetic = rates?.flops_per_s / rates?.ceiling_flops_per_s;
  const share = greatestOf([memory, arithmetic].filter(isKnown));
  if (result.at_ceiling) {
    const ceiling = share === memory ? "memory" : "arithmetic";
    return {
      tone: "good",
      headline: "Nothing to fix",
      detail: `It runs at ${units.share(share)} of this GPU's ${ceiling} ceiling.`,
    };
  }
  const tried = counted(result.combinations_tried - 1, "combination");
  return {
    tone: "blue",
    headline: "No fix helped",
    detail: `None of ${tried} of fixes made it faster and kept its output.`,
  };
}

// A tone, a headline and a sentence.
function explainOutcome(result) {
  const { identical, fastest } = result;
  if (hasFailed(result)) {
    return {
      ...failureOf(result),
      detail: "No fix was tried, since the kernel is wrong as given.",
    };
  }
  if (!result.measured && fixesOf(fastest).length > 0) {
    return {
      tone: "warn",
      headline: "rewritten to lower its counts, not timed",
      detail: "The rewrites were verified on the CPU. It takes a GPU to time them.",
    };
  }
  if (!result.measured) {
    const detail =
      result.device?.kind === "cpu"
        ? "It takes a GPU to measure fixes."
        : "Fixes were not measured.";
    return {
      tone: "warn",
      headline: `${counted(result.findings.length, "finding")}, not measured`,
      detail,
    };
  }
  if (fixesOf(fastest).length === 0) return nothingOffered(result);
  const rounded = `${units.ratio(fastest.speedup)} faster, with different rounding`;
  if (fixesOf(identical).length === 0) {
    return {
      tone: "warn",
      headline: rounded,
      detail: "No fix that keeps every byte of the output helped.",
    };
  }
  const headline = `${units.ratio(identical.speedup)} faster, with the same output byte for byte`;
  return { tone: "good", headline, detail: roundingFixes(result).length > 0 && `Or ${rounded}.` };
}

// Only measured times are drawn. Gains do not multiply, so a single fix has no rung of its own.
function ladder(result) {
  if (!result.measured || fixesOf(result.fastest).length === 0) return null;
  const rung = (label, tone, { median_ns: value, speedup }) => ({
    label,
    tone,
    value,
    shown: [units.fineTime(value), speedup && [", ", toned(tone, units.ratio(speedup))]],
  });
  return bars(
    present([
      rung("as given", "grey", result.time),
      fixesOf(result.identical).length > 0 && rung("same output", "good", result.identical),
      roundingFixes(result).length > 0 && rung("different rounding", "warn", result.fastest),
    ]),
  );
}

function fixView(mark, greatestGain) {
  const { gain, change, problem, line } = mark.fix;
  const isIdleAlone = isKnown(mark.fix.gain_alone) && mark.fix.gain_alone < noticeableGain;
  return make(
    `div.fix.finding.${mark.tone}`,
    badge(mark),
    isKnown(gain) && toned(mark.tone, `${units.ratio(gain)} `),
    make("b", change),
    isIdleAlone && make("span.dim", " (no gain alone)"),
    make("p.dim", line && !problem.startsWith("line ") && `line ${line}: `, problem),
    (mark.fix.counts ?? []).map(({ unit, before, after }) =>
      make("p.dim", `${unit}: ${units.count(before)} before, ${units.count(after)} after`),
    ),
    isKnown(gain) && bar(Math.log(gain) / Math.log(greatestGain), mark.tone),
  );
}

function roundingErrors(errors) {
  return (
    errors.length > 0 &&
    table(errors, [
      ["array", (error) => error.name],
      ["identical", (error) => units.share(error.identical_share)],
      ["median error", (error) => units.number(error.median_relative_error, 1)],
      ["largest", (error) => units.number(error.largest_error, 2)],
      [
        "infinite on one side",
        (error) => error.infinite_errors > 0 && units.count(error.infinite_errors),
      ],
    ])
  );
}

// The fixes and the findings that none answered, numbered as in the source beside them.
function fixesBesideSource(result) {
  const exact = fixesOf(result.identical);
  const fixes = [...exact, ...roundingFixes(result)].map((fix, i) => ({
    fix,
    number: i + 1,
    line: fix.line,
    tone: i < exact.length ? "good" : "warn",
  }));
  const open = findingMarks(
    result,
    result.findings.filter((found) => !found.fix || !result.measured),
    fixes.length + 1,
  );
  const greatestGain = greatestOf([2, ...fixes.map((mark) => mark.fix.gain ?? 1)]);
  const group = (title, marks, tier) =>
    marks.length > 0 && [
      make("h3", title),
      marks.map((mark) => fixView(mark, greatestGain)),
      tier.options && remark("Options: ", make("code", tier.options)),
    ];
  const replaces = exact.length > 0 && !fixesOf(result.fastest).some((fix) => fix.keeps_bytes);
  const roundingTitle = replaces ? "Different rounding, in place of that" : "Different rounding";
  const list = present([
    group("Same output, byte for byte", fixes.slice(0, exact.length), result.identical),
    group(roundingTitle, fixes.slice(exact.length), result.fastest),
    roundingErrors(result.fastest?.errors ?? []),
    fixes.length > 0 &&
      result.measured &&
      remark("A fix's figure is what is lost without it; its bar is logarithmic."),
    open.length > 0 && result.measured && make("h3", "Also found, with no fix that helped"),
    fixes.length > 0 && !result.measured && make("h3", "Findings, not measured"),
    open.map(findingView),
  ]);
  return (
    list.length > 0 && make("div.split", make("div", list), sourceView(result, [...fixes, ...open]))
  );
}

function patchView(result) {
  const { patch } = result;
  if (!patch) return null;
  const more = roundingFixes(result).length > 0 ? "; --allow-rounding has more" : "";
  if (patch.empty) return make("p", `${patch.file} is empty${more}.`);
  return make("pre.command", present([patch.apply ?? patch.file, patch.command]).join("\n"));
}

function copiesCard({ copies }) {
  const row = (label, tone, value) => ({ label, tone, value, shown: units.time(value) });
  return (
    copies &&
    card(
      "Copies",
      bars([
        row("from pageable memory", "teal", copies.pageable_ns),
        row("from pinned memory", "teal", copies.pinned_ns),
        row("pinning, once", "grey", copies.pinning_ns),
      ]),
    )
  );
}

function explainPage(result) {
  const outcome = explainOutcome(result);
  return [
    verdict({
      ...outcome,
      subject: subjectOf(result),
      headline:
        fixesOf(result.fastest).length > 0
          ? `${clipped(result.kernel, 60)} can be ${outcome.headline}`
          : outcome.headline,
      details: [
        outcome.detail,
        result.check && make("span", "As given: ", describeCheck(result.check)),
      ],
      tiles: [
        timeTile("As given", result.time),
        result.measured &&
          fixesOf(result.identical).length > 0 &&
          tile("Same output", units.fineTime(result.identical.median_ns)),
        result.measured &&
          roundingFixes(result).length > 0 &&
          tile("Different rounding", units.fineTime(result.fastest.median_ns)),
        rateTiles(result.rates),
      ],
    }),
    card(
      fixesOf(result.fastest).length > 0 ? "The fixes" : "Findings",
      ladder(result),
      fixesBesideSource(result),
    ),
    headroomCard(result),
    costCard(result),
    warpCard(result),
    card("The patch", patchView(result)),
    copiesCard(result),
    pair(samplesCard(result.time, "Samples, as given"), jobCard(result)),
  ];
}
