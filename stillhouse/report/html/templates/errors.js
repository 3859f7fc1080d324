// The error analysis: unpacks two systems' translations, and sets them against each other.

const PAGE = 10;
const FREQUENCIES = [["0", 0], ["1", 1], ["2–9", 2], ["10–99", 10], ["100–999", 100], ["1,000 or more", 1000]];
const byId = id => document.getElementById(id);
const testSets = JSON.parse(byId("error-index").textContent);
const choices = byId("error-choices").elements, view = byId("error-view").elements;
const packs = new Map();
let current, listed, loads = 0;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function unpack(id) {
  if (!packs.has(id)) {
    const text = atob(byId(id).textContent), bytes = new Uint8Array(text.length);
    for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    packs.set(id, new Response(stream).json());
  }
  return packs.get(id);
}

function fill(select, labels, chosen = 0) {
  select.replaceChildren(...labels.map((label, n) => new Option(label, n, false, n === chosen)));
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const figure = (value, decimals) => Number.isNaN(value) ? "–" : value.toFixed(decimals).replace("-", "−");
const signed = (value, decimals) => (+value.toFixed(decimals) > 0 ? "+" : "") + figure(+value.toFixed(decimals), decimals);

function offerSystems() {
  const {systems, pair} = testSets[choices.set.value];
  fill(choices.a, systems, pair[0]);
  fill(choices.b, systems, pair[1]);
}

async function load() {
  const load = ++loads, set = choices.set.value, {packSize, systems: names} = testSets[set];
  const data = await unpack(`pack-${set}`);
  data.pattern ??= new RegExp(data.word, "gu");
  data.given ??= data.sources.map((source, n) => [source, ...data.references.map(lines => lines[n])]);
  const chosen = [...new Set([choices.a.value, choices.b.value])];
  const systems = await Promise.all(chosen.map(async (index, side) => {
    const pack = await unpack(`pack-${set}-${Math.floor(index / packSize)}`), at = index % packSize;
    const lines = pack.lines.map(line => line[at]);
    const wrongNumber = lines.map((line, n) => !data.given[n].map(numbersOf).includes(numbersOf(line)));
    return {letter: "AB"[side], name: names[index], lines, wrongNumber, scores: pack.scores[at], byLength: pack.byLength[at]};
  }));
  if (load !== loads) return;
  current = {data, systems};
  const ranker = Math.min(+(view.ranker.value || recalled("ranker") || 0), data.rankers.length - 1);
  fill(view.ranker, data.rankers.map(metric => metric.label), ranker);
  showGroups();
  showLines();
}

function showTable(id, titles, groups, decimals) {
  const two = current.systems.length === 2;
  const heads = [...titles, ...current.systems.map(system => system.letter), ...(two ? ["A − B"] : [])];
  const rows = groups.map(([label, size, values]) => {
    const cells = [size.toLocaleString("en"), ...values.map(value => figure(value, decimals))];
    if (two) cells.push(signed(values[0] - values[1], decimals));
    return element("tr", {}, element("th", {}, label), ...cells.map(text => element("td", {className: "n"}, text)));
  });
  const head = element("tr", {}, ...heads.map((text, n) => element("th", {className: n ? "n" : ""}, text)));
  byId(id).replaceChildren(element("thead", {}, head), element("tbody", {}, ...rows));
}

// For each range of frequencies: words in the references, in the translations, and in both.
function countWords(data, lines) {
  data.frequency ??= new Map(data.frequencies);
  const totals = FREQUENCIES.map(() => ({expected: 0, proposed: 0, matched: 0}));
  const totalOf = key => totals[FREQUENCIES.findLastIndex(([, least]) => (data.frequency.get(key) ?? 0) >= least)];
  lines.forEach((line, n) => {
    const left = new Map();
    for (const {key} of wordsOf(data.references[0][n], data.pattern)) {
      left.set(key, (left.get(key) ?? 0) + 1);
      totalOf(key).expected++;
    }
    for (const {key} of wordsOf(line, data.pattern)) {
      totalOf(key).proposed++;
      if (left.get(key) > 0) totalOf(key).matched++;
      left.set(key, (left.get(key) ?? 0) - 1);
    }
  });
  return totals;
}

function showGroups() {
  const {data, systems} = current, unit = data.unit[0].toUpperCase() + data.unit.slice(1);
  const lengths = data.lengths.map(([label, size], n) => [label, size, systems.map(system => system.byLength[n])]);
  showTable("by-length", [unit, "Lines"], lengths, data.metric.decimals);
  byId("by-length-note").textContent = `${data.metric.label} of the lines whose reference has that many ${data.unit}.`;
  const totals = systems.map(system => countWords(data, system.lines));
  const f1 = ({expected, proposed, matched}) => 200 * matched / (expected + proposed);
  const ranges = FREQUENCIES.map(([label], n) => [label, totals[0][n].expected, totals.map(each => f1(each[n]))]);
  showTable("by-frequency", ["Times seen", unit], ranges.filter(([, size]) => size), 1);
  byId("by-frequency-note").textContent = `F1 of the reference's ${data.unit}, by how often they occur in ${data.countedIn}.`;
}

function showLines() {
  const {data, systems} = current, metric = data.rankers[view.ranker.value], two = systems.length === 2;
  const [a, b] = [systems[0], systems.at(-1)].map(system => system.scores[view.ranker.value]);
  const lead = n => metric.sign * (a[n] - b[n]), all = [...a.keys()];
  const wins = sign => all.filter(n => Math.sign(lead(n)) === sign).length.toLocaleString("en");
  const wrong = systems.map(system => `${count(system.wrongNumber.filter(Boolean).length, "line")} of ${system.letter}`);
  byId("error-summary").textContent = [
    two ? `By sentence ${metric.label}, A is better on ${wins(1)} lines, B on ${wins(-1)}, and ${wins(0)} are level.` : "",
    `A number differs from both source and reference on ${wrong.join(" and ")}.`,
    "Each system is shown with its first seed.",
    data.total > all.length ? `To keep the page small, it holds ${count(all.length, "line")} of the ${data.total.toLocaleString("en")}.` : "",
  ].join(" ");

  const wanted = view.search.value.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const worst = n => metric.sign * a[n];
  const rank = {a: two ? n => -lead(n) : worst, b: two ? lead : worst, worst, line: n => n}[view.order.value];
  listed = all.filter(n => {
    const text = [...data.given[n], ...systems.map(system => system.lines[n])].join("\n").toLowerCase();
    return wanted.every(word => text.includes(word)) && (!view.numbers.checked || systems.some(system => system.wrongNumber[n]));
  }).sort((m, n) => rank(m) - rank(n));
  byId("error-lines").replaceChildren();
  showMore();
}

function showMore() {
  const list = byId("error-lines"), cards = listed.slice(list.children.length).slice(0, PAGE).map(card);
  list.append(...cards);
  byId("error-count").textContent = `${list.children.length} of ${count(listed.length, "line")}`;
  byId("error-more").hidden = list.children.length === listed.length;
  return cards[0];
}

function card(n) {
  const {data, systems} = current, metric = data.rankers[view.ranker.value];
  const row = (className, heading, side, ...content) => element(
    "tr", {className}, element("th", {}, ...heading), element("td", data.sides[side], ...content));
  const small = text => element("small", {}, ` ${text}`);
  const rows = systems.map(system => {
    const score = `${metric.label} ${figure(system.scores[view.ranker.value][n], metric.decimals)}`;
    const heading = [element("b", {}, system.letter), ` ${system.name}`, small(score)];
    if (system.wrongNumber[n]) heading.push(" ", element("span", {className: "flag"}, "number differs"));
    const other = systems.find(each => each !== system) ?? system;
    return row("", heading, 1, ...marked(system.lines[n], data.given[n].slice(1), other.lines[n]));
  });
  const references = data.references.map((lines, number) => row(
    "given", [data.references.length > 1 ? `Reference ${number + 1}` : "Reference"], 1, lines[n]));
  const source = row("given", ["Source", small(`line ${data.numbers[n]}`)], 0, data.sources[n]);
  return element("table", {className: "sample", tabIndex: -1}, source, ...references, ...rows);
}

function marked(line, references, other) {
  const {pattern, unit} = current.data, words = wordsOf(line, pattern), space = unit === "words" ? " " : "";
  const comparisons = references.map(reference => compareWords(words, wordsOf(reference, pattern)));
  const {kinds, missing} = comparisons.reduce((nearest, each) => each.shared > nearest.shared ? each : nearest);
  const apart = compareWords(words, wordsOf(other, pattern)).kinds;
  const absent = n => element("del", {}, missing.get(n).map(word => word.text).join(space));
  const parts = [];
  words.forEach((word, n) => {
    parts.push(line.slice(words[n - 1]?.end ?? 0, word.start));
    if (missing.has(n)) parts.push(absent(n), space);
    const text = apart[n] === "same" ? word.text : element("b", {}, word.text);
    parts.push(kinds[n] === "same" ? text : element(kinds[n] === "extra" ? "ins" : "mark", {}, text));
  });
  if (missing.has(words.length)) parts.push(space, absent(words.length));
  return [...parts, line.slice(words.at(-1)?.end ?? 0)];
}

fill(choices.set, testSets.map(set => set.name));
restore(choices.set);
offerSystems();
[choices.a, choices.b, view.order, view.search, view.numbers].forEach(restore);
choices.set.addEventListener("input", offerSystems);
for (const [id, show] of [["error-choices", load], ["error-view", () => current && showLines()]]) {
  byId(id).addEventListener("input", () => {
    [...choices, ...view].forEach(remember);
    show();
  });
  byId(id).addEventListener("submit", event => event.preventDefault());
}
byId("error-more").addEventListener("click", () => showMore().focus());
load();
