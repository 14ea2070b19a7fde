// Keeps what the person has typed, by each field's ID, until it is sent. So it outlasts an update, a reload and the hub.

export const FIELDS = "textarea[id], input[id]:not([type=search])";

const keyOf = (field) => `draft:${field.id}`;

export function restoreDrafts(root) {
  for (const field of root.querySelectorAll(FIELDS)) {
    const draft = localStorage.getItem(keyOf(field));
    if (draft !== null && draft !== field.value) field.value = draft;
  }
}

export function forgetDrafts(form) {
  for (const field of form.querySelectorAll(FIELDS)) localStorage.removeItem(keyOf(field));
  form.reset();
}

export const fieldsWithDrafts = (root) => [...root.querySelectorAll(FIELDS)].filter((field) => localStorage[keyOf(field)]);

document.addEventListener("input", ({ target }) => {
  if (target.matches(FIELDS)) localStorage.setItem(keyOf(target), target.value);
});
