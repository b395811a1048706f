// Talking to the server, and the controls that every screen uses.

const POLL_MILLISECONDS = 150;
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

async function request(method, path, body) {
  const json = body && !(body instanceof Blob);
  const options = { method, body: json ? JSON.stringify(body) : body, headers: json ? { "content-type": "application/json" } : {} };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("the server does not answer: start tagsense serve again");
  });
  const answer = await reply.json().catch(() => ({ detail: `the server failed (${reply.status})` }));
  if (!reply.ok) throw new Error(answer.detail);
  return answer;
}

const button = (label, onclick, attributes = {}) => el("button", { class: "button", onclick, ...attributes }, label);
const mainButton = (label, onclick, attributes = {}) => button(label, onclick, { class: "button main", ...attributes });
const row = (...children) => el("div", { class: "row" }, children);
const field = (label, control, wide) => el("label", { class: wide ? "field wide" : "field" }, el("span", {}, label), control);
const textInput = (value, attributes = {}) => el("input", { type: "text", dir: "auto", value, ...attributes });
const onEnter = (input, run) => input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && run());
const ownDirection = (text, kind) => el("bdi", { class: kind }, text);

// `choices` holds pairs of a value and its label.
function select(choices, chosen, onchange, attributes = {}) {
  const options = choices.map(([value, label]) => el("option", { value, selected: value === chosen ? "" : null }, label));
  return el("select", { onchange: (event) => onchange?.(event.target.value), ...attributes }, options);
}

function sheet(headings, rows, kind = "") {
  const cells = (tag, values) => el("tr", {}, values.map((value) => el(tag, {}, value)));
  const table = el("table", {}, el("thead", {}, cells("th", headings)), el("tbody", {}, rows.map((values) => cells("td", values))));
  return el("div", { class: `sheet ${kind}`, tabindex: 0 }, table);
}

function announce(text, failed) {
  const close = button("Close", () => announce());
  const bar = text && el("div", { class: failed ? "failed" : null, role: failed ? "alert" : null }, el("p", { class: "lines" }, text), close);
  byId("status").replaceChildren(...(bar ? [bar] : []));
}

// Shows a bar with a Cancel button, and returns the function that updates it.
function progressBar(cancel) {
  const [step, meter] = [el("p"), el("progress", { "aria-label": "Progress" })];
  byId("status").replaceChildren(el("div", {}, step, meter, button("Cancel", cancel)));
  return (text, done, total) => {
    if (step.textContent !== text) step.textContent = text;
    if (total) Object.assign(meter, { max: total, value: done });
    else meter.removeAttribute("value");
  };
}

// Runs one of the server's actions. The result is null if it failed or was cancelled, which the page then says.
async function act(action, given, { quiet = false } = {}) {
  const before = [...byId("status").children];
  try {
    let job = await request("POST", `workbench/actions/${action}`, given);
    const update = progressBar(() => request("DELETE", `workbench/jobs/${job.id}`));
    while (job.state === "running") {
      update(job.cancelling ? "Cancelling…" : `${job.step}…`, job.done, job.total);
      await pause();
      job = await request("GET", `workbench/jobs/${job.id}`);
    }
    if (job.state === "failed") throw new Error(job.error);
    if (quiet && job.state === "done") byId("status").replaceChildren(...before.filter((bar) => !bar.querySelector("progress") && !bar.matches(".failed")));
    else announce(job.state === "cancelled" ? "Cancelled. Nothing was changed." : job.messages.join("\n"));
    return job.result;
  } catch (error) {
    announce(error.message, true);
    return null;
  }
}

// `act` for a screen's contents. The result is null if the user has gone to another screen meanwhile.
async function load(action, given, options) {
  const address = location.hash;
  const result = await act(action, given, options);
  return location.hash === address ? result : null;
}

async function upload(files) {
  const names = [];
  let cancelled = false;
  const update = progressBar(() => (cancelled = true));
  for (const file of files) {
    if (file.size > bench.max_upload) throw new Error(`${file.name} is over the limit of ${number(bench.max_upload)} bytes: compress it, or split it`);
    update(`Copying ${file.name}…`, names.length, files.length > 1 && files.length);
    names.push((await request("PUT", `workbench/uploads?name=${encodeURIComponent(file.name)}`, file)).name);
    if (cancelled) throw new Error("Cancelled.");
  }
  announce();
  return names;
}

// A place to drop files, or to click or press Enter and choose them. `use` gets their names on the server.
function dropZone(title, hint, use, multiple = true) {
  const input = el("input", { type: "file", multiple: multiple ? "" : null, "aria-label": title });
  const zone = el("div", { class: "drop" }, el("strong", {}, title), note(hint), input);
  for (const event of ["dragenter", "dragleave", "drop"]) input.addEventListener(event, () => zone.classList.toggle("over", event === "dragenter"));
  input.addEventListener("change", async () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) await upload(files).then((names) => use(names, zone), (error) => announce(error.message, true));
  });
  return zone;
}

const downloadAddress = (file) => `workbench/downloads/${encodeURIComponent(file)}`;

async function download(action, given) {
  const made = await act(action, given);
  if (made) el("a", { href: downloadAddress(made.file), download: made.file }).click();
}

function showScreen(...children) {
  byId("bench").replaceChildren(el("div", {}, children));
  document.querySelector("#bench h1")?.focus({ preventScroll: true });
}
