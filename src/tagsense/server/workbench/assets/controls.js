// Talking to the server, and the controls that every screen uses.

const POLL_MILLISECONDS = 150;
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

async function request(method, path, body, signal) {
  const json = body && !(body instanceof Blob);
  const options = { method, signal, body: json ? JSON.stringify(body) : body, headers: json ? { "content-type": "application/json" } : {} };
  const reply = await fetch(path, options).catch(() => {
    throw new Error(signal?.aborted ? "Cancelled." : "the server does not answer: start tagsense serve again");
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

const dismiss = (which) => byId("status").querySelectorAll(which).forEach((bar) => bar.remove());

function announce(text, failed) {
  dismiss(".message");
  const bar = el("div", { class: failed ? "message failed" : "message", role: failed ? "alert" : null });
  if (text) byId("status").append(fill(bar, {}, [el("p", { class: "lines" }, text), button("Close", () => announce())]));
}

// Shows a bar with a Cancel button while `work` runs, on whichever screen. `work` gets the function that updates it.
async function withProgress(cancel, work) {
  const [step, meter] = [el("p"), el("progress", { "aria-label": "Progress" })];
  const bar = byId("status").appendChild(el("div", {}, step, meter, button("Cancel", cancel)));
  return work((text, done, total) => {
    if (step.textContent !== text) step.textContent = text;
    if (total) Object.assign(meter, { max: total, value: done });
    else meter.removeAttribute("value");
  }).finally(() => bar.remove());
}

// Waits for a job. The result is null if it failed or was cancelled, which the page then says.
async function follow(started, { quiet = false } = {}) {
  try {
    let job = await started;
    const address = `workbench/jobs/${job.id}`;
    await withProgress(() => request("DELETE", address), async (update) => {
      while (job.state === "running") {
        update(job.cancelling ? "Cancelling…" : `${job.step}…`, job.done, job.total);
        await pause();
        job = await request("GET", address);
      }
    });
    if (job.state === "failed") throw new Error([...job.messages, job.error].join("\n"));
    if (job.state === "cancelled") announce("Cancelled. Nothing was changed.");
    else if (!quiet) announce(job.messages.join("\n"));
    return job.result;
  } catch (error) {
    announce(error.message, true);
    return null;
  }
}

// Runs one of the server's actions.
function act(action, given, options) {
  dismiss(".failed");
  return follow(request("POST", `workbench/actions/${action}`, given), options);
}

// `act` for a screen's contents. The result is null if the user has gone to another screen meanwhile.
async function load(action, given, options) {
  const address = location.hash;
  const result = await act(action, given, options);
  return location.hash === address ? result : null;
}

function upload(files) {
  const stop = new AbortController();
  announce();
  return withProgress(() => stop.abort(), async (update) => {
    const names = [];
    for (const file of files) {
      if (file.size > bench.max_upload) throw new Error(`${file.name} is over the limit of ${number(bench.max_upload)} bytes: compress it, or split it`);
      update(`Copying ${file.name}…`, names.length, files.length > 1 && files.length);
      names.push((await request("PUT", `workbench/uploads?name=${encodeURIComponent(file.name)}`, file, stop.signal)).name);
    }
    return names;
  });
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

const save = (made) => made && el("a", { href: downloadAddress(made.file), download: made.file }).click();
const download = async (action, given) => save(await act(action, given));

function showScreen(...children) {
  byId("bench").replaceChildren(el("div", {}, children));
  document.querySelector("#bench h1")?.focus({ preventScroll: true });
}
