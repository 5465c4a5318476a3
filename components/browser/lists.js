// An open list shuts when the server rewords its choice, as after a rename. It is opened again
// before the next frame, so that the pick which was under way is not lost.
let open = null;
on("keydown", (event) => {
  if (["Enter", "Escape", "Tab"].includes(event.key)) open = null;
});
on("pointerup", (event) => {
  if (event.target.closest('[role="option"]')) open = null;
});
on("input", ({ target }) => {
  if (open?.list === target) open.words = target.value;
});
new MutationObserver((changes) => {
  for (const list of new Set(changes.map((change) => change.target))) {
    if (!list.matches('[data-testid="stSelectbox"] [role="combobox"]')) continue;
    if (list.getAttribute("aria-expanded") === "true") {
      open = { list, words: list.value };
    } else if (open?.list === list) {
      const wasReworded = list.value !== open.words && list === document.activeElement;
      open = null;
      if (wasReworded) list.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    }
  }
}).observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
