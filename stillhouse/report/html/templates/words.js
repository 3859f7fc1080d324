// Comparing two sentences: their words, and their numbers.

const MOST_CELLS = 1e6;

function wordsOf(text, pattern) {
  return [...text.matchAll(pattern)].map(match => ({
    text: match[0], key: match[0].toLowerCase(), start: match.index, end: match.index + match[0].length,
  }));
}

// The pairs of positions in a longest common subsequence.
function commonWords(ours, theirs) {
  if (ours.length * theirs.length > MOST_CELLS) return [];
  const longest = Array.from({length: ours.length + 1}, () => new Uint16Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      longest[i][j] = ours[i].key === theirs[j].key
        ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < ours.length && j < theirs.length;) {
    if (ours[i].key === theirs[j].key) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return pairs;
}

// For each of our words "same", "changed" or "extra", and their missing words by our position.
function compareWords(ours, theirs) {
  const pairs = commonWords(ours, theirs);
  const kinds = ours.map(() => null), found = theirs.map(() => false), missing = new Map();
  for (const [i, j] of pairs) [kinds[i], found[j]] = ["same", true];
  const unmatched = new Map();
  theirs.forEach((word, j) => {
    if (!found[j]) unmatched.get(word.key)?.push(j) ?? unmatched.set(word.key, [j]);
  });
  ours.forEach((word, i) => {  // a word that only moved
    const j = kinds[i] ? undefined : unmatched.get(word.key)?.shift();
    if (j !== undefined) [kinds[i], found[j]] = ["same", true];
  });
  let i = 0, j = 0;
  for (const [nextI, nextJ] of [...pairs, [ours.length, theirs.length]]) {
    const absent = theirs.slice(j, nextJ).filter((_, n) => !found[j + n]);
    for (; i < nextI; i++) kinds[i] ??= absent.shift() ? "changed" : "extra";
    if (absent.length) missing.set(nextI, absent);
    [i, j] = [nextI + 1, nextJ + 1];
  }
  return {kinds, missing, shared: kinds.filter(kind => kind === "same").length};
}

// Unicode lays out each script's digits from 0 to 9.
function digitValue(digit) {
  let zero = digit.codePointAt(0);
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (digit.codePointAt(0) - zero) % 10;
}

// Alike for 1,500.25 and 1 500,25, in any script's digits, and unlike for 1.5 and 15.
function numbersOf(text) {
  const plain = text.replace(/\p{Nd}/gu, digitValue).replace(/(?<=\d)[.,'\s٬](?=\d{3}(?!\d))/g, "");
  return (plain.match(/\d+(?:[.,٫]\d+)*/g) ?? []).map(n => n.replace(/\D/g, ".")).sort().join(" ");
}
