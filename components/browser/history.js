// One action is one step of Back, though Streamlit changes a page and its query separately.
let hasActed = false;
for (const type of ["pointerup", "click", "keydown", "input", "change", "drop"]) {
  on(type, () => (hasActed = true));
}
on("popstate", () => (hasActed = false));
const push = history.pushState.bind(history);
history.pushState = (...entry) => {
  const page = location.pathname;
  if (hasActed) push(...entry);
  else history.replaceState(...entry);
  hasActed = false;
  if (location.pathname !== page) scrollToTop();
};
