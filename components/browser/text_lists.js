// A list of texts takes a new one on Enter. Leaving the field does the same, as in any other field.
const typingIn = () => {
  const field = document.activeElement;
  // In a form, what is typed only narrows the choices.
  const isOurs = field.matches(".stMultiSelect input") && !field.closest('[data-testid="stForm"]');
  return isOurs && field.value.trim() ? field : null;
};
const enter = (field) => field?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
on("keydown", (event) => event.key === "Tab" && enter(typingIn()));
on("pointerdown", ({ target }) => {
  const field = typingIn();
  const isInside = field?.closest(".stMultiSelect").contains(target) || target.closest('[role="listbox"]');
  if (!isInside) enter(field);
});
// Told that the page has scrolled, the field closes its list and wipes what was typed.
on("scroll", (event) => {
  const field = typingIn();
  if (field && event.target !== field && event.target.contains(field)) event.stopImmediatePropagation();
});
