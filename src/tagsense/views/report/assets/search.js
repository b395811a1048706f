// Search as you type: a combobox.

const MATCHES = 8;
const LOOK_ALIKES = { ς: "σ", ة: "ه", ى: "ي", ی: "ي", ک: "ك", ٱ: "ا", ı: "i" };

// Looser than a hashtag's key: case, punctuation, spaces, accents, Arabic hamza and vowel signs do not count.
const loose = (text) =>
  text.normalize("NFKD").toUpperCase().toLowerCase()
    .replace(/[\p{P}\p{Cf}\s\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe0f]/gu, "")
    .replace(/[ςةىیکٱı]/g, (letter) => LOOK_ALIKES[letter]);

// Damerau-Levenshtein distance, or Infinity once it must be over `most`.
function editDistance(a, b, most) {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let [before, last] = [[], Array.from({ length: b.length + 1 }, (_, at) => at)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? before[j - 2] + 1 : Infinity;
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] !== b[j - 1]), swapped);
    }
    if (Math.min(...row) > most) return Infinity;
    [before, last] = [last, row];
  }
  return last[b.length];
}

let searched;

async function searchedTags() {
  if (overview.served) learn({ tags: await ask("hashtags") });
  return [...known.values()].sort((a, b) => b.posts - a.posts).map((tag) => ({ tag, key: loose(tag.hashtag) }));
}

// The hashtag itself, then those that begin with the text, then those that hold it; failing all, near spellings.
async function searchTags(text) {
  searched ??= searchedTags();
  const all = await searched.catch((error) => {
    searched = null;
    throw error;
  });
  const query = loose(text);
  if (!query) return [];
  const holding = all.filter(({ key }) => key.includes(query));
  const ranks = [
    holding.filter(({ tag }) => tag === findTag(text)),
    holding.filter(({ key }) => key === query),
    holding.filter(({ key }) => key.startsWith(query)),
    holding,
  ];
  const edits = holding.length ? [] : [1, 2].filter((most) => query.length >= 3 * most);
  ranks.push(...edits.map((most) => all.filter(({ key }) => editDistance(query, key, most) <= most)));
  return [...new Set(ranks.flatMap((rank) => rank.slice(0, MATCHES)))].slice(0, MATCHES).map(({ tag }) => tag);
}

// `choose` is given the chosen hashtag, and `otherwise` the text if Enter finds none.
function searchBox(id, label, choose, otherwise = () => {}) {
  const list = el("ul", { id: `${id}-matches`, role: "listbox", "aria-label": "Matching hashtags" });
  const status = el("p", { role: "status" });
  const results = el("div", { class: "results", hidden: "" }, list, status);
  const input = el("input", {
    id, type: "search", role: "combobox", dir: "auto", placeholder: label, "aria-label": label, maxlength: 500,
    "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": false,
    autocomplete: "off", autocapitalize: "off", spellcheck: false,
  });
  let [matches, active, pending] = [[], 0, Promise.resolve()];

  function expand(expanded) {
    results.hidden = !expanded;
    input.setAttribute("aria-expanded", expanded);
  }

  function activate(index) {
    active = (index + matches.length) % matches.length;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function finish(act, value) {
    input.value = "";
    expand(false);
    act(value);
  }

  async function update() {
    const text = input.value;
    let nothing = isLink(text) ? "Press Enter to follow this link." : `No hashtag matches.${beyondReport()}`;
    const found = await searchTags(isLink(text) ? "" : text).catch(() => {
      nothing = "The server does not answer.";
      return [];
    });
    if (text !== input.value) return;
    matches = found;
    const option = (tag, at) =>
      el("li", { id: `${id}-match-${at}`, role: "option", onclick: () => finish(choose, tag) },
        dot(colourOf(tag)), el("span", {}, tagName(tag)), figure(counted(tag.posts, "post")));
    list.replaceChildren(...matches.map(option));
    status.textContent = matches.length ? "" : nothing;
    activate(0);
    expand(Boolean(loose(text)));
  }

  for (const type of ["input", "focus"]) input.addEventListener(type, () => (pending = update()));
  input.addEventListener("blur", () => expand(false));
  results.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the input
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      activate(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter") {
      await pending;
      if (matches[active]) finish(choose, matches[active]);
      else if (loose(input.value)) finish(otherwise, input.value.trim());
    } else if (event.key === "Escape") {
      event.stopPropagation();
      expand(false);
    }
  });
  const glass = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true },
    svg("circle", { cx: 9, cy: 9, r: 5.5 }), svg("path", { d: "M13 13l4 4" }));
  return el("div", { class: "search" }, glass, input, results);
}
