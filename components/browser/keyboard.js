// An open menu is drawn at the end of the page. Tab goes round it and its button instead.
on("keydown", (event) => {
  const menu = one('[data-testid="stPopoverBody"]');
  const button = one('[data-testid="stPopoverButton"][aria-expanded="true"]');
  if (event.key !== "Tab" || !menu || !button) return;
  const stops = [...menu.querySelectorAll("a, button, input, textarea, summary, [tabindex]")].filter(
    (each) => each.tabIndex >= 0 && !each.disabled && each.checkVisibility(),
  );
  if (event.shiftKey) stops.reverse();
  const next = event.target === button ? stops[0] : event.target === stops.at(-1) ? button : null;
  if (!next) return;
  event.preventDefault();
  next.focus();
});

// A finding opens its request at the top of the page, and the keyboard goes along.
on("click", (event) => {
  if (!event.target.closest(".st-key-findings [class*='st-key-show-'] button")) return;
  const main = one(".st-key-main");
  main.tabIndex = -1;
  main.focus({ preventScroll: true });
  scrollToTop();
});

// Streamlit ignores shortcuts while a list has the focus, which it keeps after a choice.
const STEP_BUTTONS = { ArrowLeft: ".st-key-tour-back", ArrowRight: ".st-key-tour-next" };
on("keydown", (event) => {
  const button = STEP_BUTTONS[event.key] && one(`${STEP_BUTTONS[event.key]} button`);
  if (!button || event.altKey || !event.target.matches('[role="combobox"][aria-expanded="false"]')) return;
  swallow(event);
  event.target.blur();
  button.click();
});
