// Search as you type: a combobox.

function setUpSearch(open) {
  const [input, results, list] = ["search", "results", "matches"].map(byId);
  let matches = [];
  let active = 0;
  let pending = Promise.resolve();

  function expand(expanded) {
    results.hidden = !expanded;
    input.setAttribute("aria-expanded", expanded);
  }

  function activate(index) {
    active = (index + matches.length) % matches.length;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", matches.length ? `match-${active}` : "");
  }

  function choose(tag) {
    input.value = "";
    expand(false);
    open(tag);
  }

  async function update() {
    const text = input.value;
    let nothing = `No hashtag matches.${beyondReport()}`;
    const found = await searchTags(text).catch(() => {
      nothing = "The server does not answer.";
      return [];
    });
    if (text !== input.value) return;
    matches = found;
    const option = (tag, at) =>
      el("li", { id: `match-${at}`, role: "option", onclick: () => choose(tag) },
        dot(colourOf(tag)), tagName(tag), figure(counted(tag.posts, "post")));
    list.replaceChildren(...matches.map(option));
    byId("no-match").textContent = matches.length ? "" : nothing;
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
      if (matches[active]) choose(matches[active]);
    } else if (event.key === "Escape") {
      event.stopPropagation();
      expand(false);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
}
