// Replaces the terminal's screen, which is all that shows without scripts, with the result's page.

function showResult() {
  const result = JSON.parse(document.getElementById("result").textContent);
  const pages = {
    run: runPage,
    check: checkPage,
    explain: explainPage,
    tune: tunePage,
    compare: comparePage,
    profile: profilePage,
  };
  const page = pages[result.mode ?? result.kind];
  if (!page) return;
  const terminal = document.getElementById("screen");
  const parts = present([
    page(result),
    card(
      "Notes",
      result.notes.map((note) => make("p", note)),
    ),
    make("details", make("summary", "As the terminal shows it"), terminal),
    make("footer", `Written by warpwatch ${result.version}.`),
  ]);
  document.querySelector("main").replaceChildren(...parts);
  document.body.append(tip);
  drawCharts();
  addEventListener("resize", drawCharts);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
}

showResult();
