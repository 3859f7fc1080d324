const [direction, text, translation, error] = ["direction", "text", "translation", "error"].map(
  (id) => document.getElementById(id),
);
let latest = new AbortController();
let timer;

async function call(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function translate() {
  clearTimeout(timer);
  latest.abort(); // so that a slow answer cannot replace a newer one
  const { signal } = (latest = new AbortController());
  const [source, target] = direction.value.split(" ");
  const body = new URLSearchParams({ q: text.value, source, target });
  let [translated, failure] = ["", ""];
  translation.ariaBusy = true;
  try {
    if (text.value && target) {
      translated = (await call("translate", { method: "POST", body, signal })).translatedText;
    }
  } catch ({ message }) {
    failure = message;
  }
  if (signal.aborted) return;
  [text.lang, translation.lang] = [source, target];
  [translation.textContent, error.textContent] = [translated, failure];
  translation.ariaBusy = false;
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  translate();
});
direction.addEventListener("change", translate);
text.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(translate, 300);
});

try {
  const languages = await call("languages");
  const names = new Map(languages.map(({ code, name }) => [code, name]));
  for (const { code, name, targets } of languages) {
    for (const target of targets) {
      direction.add(new Option(`${name} to ${names.get(target)}`, `${code} ${target}`));
    }
  }
  translate();
} catch ({ message }) {
  error.textContent = message;
}
