// Comments on the lines of a diff. They are kept in this browser, and go to the hub as one message.

const storageKey = () => `comments:${document.querySelector("[data-review]")?.dataset.review}`;
const load = () => JSON.parse(localStorage.getItem(storageKey()) ?? "{}");

function save(comments) {
  localStorage.setItem(storageKey(), JSON.stringify(comments));
  listComments();
}

// The line that a number's button stands for. `id` has the text too, so that no comment moves to another line's code.
function lineOf(button) {
  const code = button.closest("td").nextElementSibling.textContent;
  const place = `${button.closest("[data-path]").dataset.path}:${button.textContent}`;
  const where = button.dataset.removed === undefined ? place : `${place} (removed)`;
  return { id: `${where} ${code}`, where, code };
}

function openEditor(button, text = "") {
  const line = lineOf(button);
  const row = button.closest("tr");
  const open = [...row.parentNode.querySelectorAll("tr.comment textarea")].find((each) => each.line.id === line.id);
  if (open) return open;
  const editor = document.getElementById("comment").content.querySelector("tr").cloneNode(true);
  const field = Object.assign(editor.querySelector("textarea"), { value: text, line, button, ariaLabel: `Comment on ${line.where}` });
  editor.firstElementChild.colSpan = row.cells.length;
  row.after(editor);
  return field;
}

function removeComment(id) {
  const { [id]: _, ...others } = load();
  save(others);
  for (const field of document.querySelectorAll("tr.comment textarea")) {
    if (field.line.id === id) field.closest("tr").remove();
  }
}

// Shows the comments of a file that has just loaded, and lets Tab reach its first line.
export function showComments(part) {
  const buttons = [...part.querySelectorAll(".diff .number button")];
  const comments = load();
  if (buttons.length) buttons[0].tabIndex = 0;
  for (const button of Object.keys(comments).length ? buttons : []) {
    const comment = comments[lineOf(button).id];
    if (comment) openEditor(button, comment.text);
  }
}

// Lists all that would be sent, which includes comments on lines that are no longer shown.
export function listComments() {
  const list = document.getElementById("comments");
  const items = Object.entries(load()).map(([id, { where, text }]) => {
    const item = document.getElementById("listed-comment").content.firstElementChild.cloneNode(true);
    item.querySelector("code").textContent = where;
    item.querySelector("span").textContent = text;
    item.querySelector("button").onclick = () => removeComment(id);
    return item;
  });
  list?.replaceChildren(...items);
  for (const count of document.querySelectorAll("[data-comment-count]")) count.textContent = items.length ? `\u00a0(${items.length})` : "";
  for (const warning of document.querySelectorAll("[data-unsent]")) warning.hidden = !items.length;
}

export function withComments(remark = "") {
  const comments = Object.values(load()).map(({ where, code, text }) => `${where}\n> ${code}\n${text.trim()}`);
  return [remark, ...comments].filter(Boolean).join("\n\n");
}

export const forgetComments = () => Object.keys(load()).forEach(removeComment);

document.addEventListener("click", ({ target }) => {
  if (target.matches(".diff .number button")) openEditor(target).focus();
  if (target.matches("tr.comment button")) {
    const field = target.closest("tr").querySelector("textarea");
    field.button.focus();
    removeComment(field.line.id);
  }
});

document.addEventListener("input", ({ target }) => {
  if (!target.matches("tr.comment textarea")) return;
  const { [target.line.id]: _, ...others } = load();
  save(target.value.trim() ? { ...load(), [target.line.id]: { ...target.line, text: target.value } } : others);
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isDone = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
  if (isDone && event.target.matches("tr.comment textarea")) event.target.button.focus();
  if (!step || !event.target.matches(".diff .number button")) return;
  const buttons = [...event.target.closest("[data-path]").querySelectorAll(".number button")];
  buttons[buttons.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});
