// Figures as the terminal writes them, and the elements that every page is made of. Strings only
// ever become text nodes, so a name that looks like markup stays a name.

const isKnown = (value) => typeof value === "number" && Number.isFinite(value);
const sumOf = (values) => values.reduce((total, value) => total + value, 0);
const leastOf = (values) => values.reduce((least, value) => Math.min(least, value), Infinity);
const greatestOf = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);

function scaled(value, step, prefixes, digits, unit) {
  if (!isKnown(value)) return "unknown";
  let prefix = 0;
  for (; Math.abs(value) >= step - 0.5 && prefix + 1 < prefixes.length; prefix++) value /= step;
  const whole = Math.abs(value) >= 99.95 ? 3 : Math.abs(value) >= 9.995 ? 2 : 1;
  const decimals = prefix === 0 && Number.isInteger(value) ? 0 : digits - whole;
  return `${value.toFixed(decimals)} ${prefixes[prefix]}${unit}`;
}

const units = {
  time: (ns, digits = 3) => scaled(ns && Math.round(ns), 1000, ["n", "µ", "m", ""], digits, "s"),
  fineTime: (ns) => units.time(ns, 4),
  bytes: (bytes) => scaled(bytes, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"], 3, "B"),
  rate: (rate, unit) => scaled(rate, 1000, ["", "k", "M", "G", "T", "P"], 3, unit),
  count: (count) => (isKnown(count) ? Math.round(count).toLocaleString("en-US") : "unknown"),
  number(value, digits = 5) {
    if (!isKnown(value)) return String(value ?? "unknown");
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(value) >= 1e12 || (value && Math.abs(value) < 1e-4))
      return rounded.toExponential();
    return String(Number.isInteger(value) ? value : rounded);
  },
  ratio(ratio) {
    return isKnown(ratio)
      ? `${ratio.toFixed(ratio >= 9.95 ? 0 : ratio >= 1.495 ? 1 : 2)}x`
      : "unknown";
  },
  fineRatio: (ratio) =>
    ratio > 0 ? ratio.toFixed(Math.max(3, 2 - Math.floor(Math.log10(ratio)))) : "unknown",
  share(share) {
    if (!isKnown(share)) return "unknown";
    if (share > 0 && share < 0.005) return "under 1%";
    return share >= 0.995 && share < 1 ? "over 99%" : `${(share * 100).toFixed(0)}%`;
  },
  extents: ([x, y, z]) => (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).join(" x "),
};

const counted = (count, noun) => `${units.count(count)} ${noun}${count === 1 ? "" : "s"}`;
const spanOf = (least, most) => (least === most ? String(least) : `${least} to ${most}`);
const clipped = (words, most) => (words.length > most ? `${words.slice(0, most)}…` : words);

// Control characters, and those that turn the direction of text, are shown as their codes.
function inert(words) {
  return words.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code > 255 ? `\\u${code.toString(16)}` : `\\x${code.toString(16).padStart(2, "0")}`;
  });
}

// Lists are flattened. What is absent, false or empty is left out.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(parent, children) {
  for (const child of present(children)) {
    parent.append(child instanceof Node ? child : inert(String(child)));
  }
  return parent;
}

// `kind` is a tag and its classes, as in "p.dim".
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, children);
}

function card(title, ...children) {
  return present(children).length > 0 && make("section", make("h2", title), children);
}

const pair = (...cards) => present(cards).length > 0 && make("div.pair", cards);
const remark = (...words) => present(words).length > 0 && make("p.dim", words);
const toned = (tone, words) => make(`span.toned.${tone}`, words);
const tile = (label, value, detail) =>
  make("div.tile", make("div.dim", label), make("b", value), detail && make("div.dim", detail));

function button(label, act) {
  const made = make("button", label);
  made.addEventListener("click", act);
  return made;
}

// Its contents are made when it is first opened.
function folded(title, makeContents) {
  const made = make("details", make("summary", title));
  made.addEventListener("toggle", () => fill(made, [makeContents()]), { once: true });
  return made;
}

function verdict({ tone, subject, headline, details = [], tiles = [] }) {
  document.title = inert(`${headline} · ${clipped(subject, 80)}`);
  return make(
    `header.${tone}`,
    make("div.dim", subject),
    make("h1", headline),
    present(details).map((words) => make("p", words)),
    present(tiles).length > 0 && make("div.tiles", tiles),
  );
}

function bar(share, tone = "blue") {
  const made = make(`div.bar.${share > 0 ? tone : "none"}`);
  made.style.width = `${100 * Math.min(share || 0, 1)}%`;
  return make("div.track", made);
}

// Each row has a label, a value, the value as it is shown, and a tone. All bars start at zero.
function bars(rows) {
  const longest = greatestOf(rows.map((row) => row.value ?? 0));
  const cells = (row) => [
    make("div", row.label),
    bar(row.value / longest, row.tone),
    make("div", row.shown),
  ];
  return make("div.bars", rows.map(cells));
}

function legend(entries) {
  const keys = entries.map(([tone, name]) => make("span", make(`span.swatch.${tone}`), name));
  return make("div.row.dim", keys);
}

function definitions(entries) {
  const known = entries.filter((entry) => entry && entry[1]);
  return make(
    "dl",
    known.map(([term, meaning]) => [make("dt", term), make("dd", meaning)]),
  );
}

// A column is a heading, a function from a row to its cell, and "words" if the cells may wrap.
// One with nothing in it is left out.
function table(rows, allColumns, firstCount = 12) {
  const columns = allColumns.filter(([, cellOf]) => rows.some((row) => cellOf(row)));
  const cell = (tag, kind, contents) => make(kind ? `${tag}.${kind}` : tag, contents);
  const line = (row) =>
    make(
      "tr",
      columns.map(([, cellOf, kind]) => cell("td", kind, cellOf(row))),
    );
  const headings = make(
    "tr",
    columns.map(([heading, , kind]) => cell("th", kind, heading)),
  );
  const body = make("tbody", rows.slice(0, firstCount).map(line));
  const more = button("Show more rows", () => {
    fill(body, rows.slice(body.rows.length, body.rows.length + 500).map(line));
    more.hidden = body.rows.length === rows.length;
  });
  return [
    make("div.scroller", make("table", make("thead", headings), body)),
    rows.length > firstCount && make("div.row.dim", more, `${counted(rows.length, "row")}`),
  ];
}

// The page holds only the start of a very long list.
function cutRemark(holder, key) {
  const whole = holder[`#${key}`];
  if (!whole) return null;
  const kept = units.count(holder[key].length);
  return remark(`The page holds the first ${kept} of ${units.count(whole)}; --json has them all.`);
}

const tip = make("div");
tip.id = "tip";
tip.hidden = true;

// `describe` takes the pointer's place in the element, and returns words or nothing.
function withTip(element, describe) {
  element.addEventListener("pointermove", (event) => {
    const box = element.getBoundingClientRect();
    const words = describe(event.clientX - box.left, event.clientY - box.top);
    tip.hidden = !words;
    tip.textContent = inert(words || "");
    const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
    const isLow = event.clientY + tip.offsetHeight + 20 > innerHeight;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, room))}px`;
    tip.style.top = `${event.clientY + (isLow ? -tip.offsetHeight - 10 : 16)}px`;
  });
  element.addEventListener("pointerleave", () => (tip.hidden = true));
  return element;
}
