// What only the browser can do: focus, scrolling and history. Streamlit drops a script in which a
// less-than sign is followed by a letter.
(() => {
  // Each page brings this script again.
  if (window.handoffLens) return;
  window.handoffLens = true;

  const one = (selector) => document.querySelector(selector);
  const on = (type, listener) => window.addEventListener(type, listener, true);
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const scrollToTop = () => one('[data-testid="stMain"]')?.scrollTo(0, 0);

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

  // A second click would add or delete a second thing. Such a button, or a container
  // around it, has a key that starts with "once-".
  on("click", (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-once-"]')) swallow(event);
  });

  // A download or a link holds what the last run gave it, so it waits for an edit to be saved.
  const DOWNLOAD = '[data-testid="stDownloadButton"] button';
  const LINK = '[data-testid="stPageLink"] a';
  const NEVER_SAVED = '[data-testid="stForm"], [data-testid="stDialog"], [type="file"], [role="combobox"]';
  // Some edits start no run, such as a number out of range. Those in the editor always do.
  const longestWait = (field) => (field.closest(".st-key-workbench") ? 30000 : 6000);
  const QUIET = 1500;
  const receipt = () => one(".st-key-receipt input")?.value;
  const isRunning = () => !one('[data-test-script-state="notRunning"]');
  let saved = null;
  let edit = null;
  let waiting = null;
  let released = null;
  const noteEdit = (field) => {
    if (field.closest(NEVER_SAVED)) return;
    // While an earlier edit may be unanswered, the next receipt may be that one's.
    const overlaps = edit !== null && edit.deadline > Date.now();
    edit = { receipt: receipt(), overlaps, deadline: Date.now() + longestWait(field) };
  };
  const noteTyping = ({ target }) => {
    if (!target.matches?.("input, textarea") || target.value === saved) return;
    saved = target.value;
    noteEdit(target);
  };
  on("focusin", (event) => (saved = event.target.value));
  on("focusout", noteTyping);
  on("keydown", (event) => {
    const saves = event.ctrlKey || event.metaKey || event.target.matches("input");
    if (event.key === "Enter" && saves) noteTyping(event);
  });
  on("change", (event) => event.target.type === "checkbox" && noteEdit(event.target));
  on("click", (event) => {
    const control = event.target.closest(`${DOWNLOAD}, ${LINK}`);
    if (!control || control === released || event.ctrlKey || event.metaKey) return;
    const isDownload = control.matches(DOWNLOAD);
    if (isDownload && event.detail > 1) return swallow(event);
    let latest = receipt();
    let quietFrom = Date.now();
    const isUnanswered = () => {
      if (latest !== receipt()) [latest, quietFrom] = [receipt(), Date.now()];
      const mayFollow = edit.overlaps && quietFrom + QUIET > Date.now();
      return (edit.receipt === latest || mayFollow) && edit.deadline > Date.now();
    };
    const isBehind = () => edit && (isUnanswered() || (isDownload && isRunning()));
    if (!isBehind()) return;
    swallow(event);
    clearInterval(waiting);
    waiting = setInterval(() => {
      if (isBehind()) return;
      clearInterval(waiting);
      released = control;
      control.click();
      released = null;
    }, 50);
  });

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

  // A slide's type shrinks until the slide, and any fields under it, fit the window.
  const SMALLEST = 0.5;
  // In a window this narrow, scrolling reads better than small type.
  const NARROW = 900;
  const fitSlide = () => {
    const slide = one(".hl-slide");
    if (!slide) return;
    const bottom = () =>
      one(".st-key-tour-stage").getBoundingClientRect().bottom + one('[data-testid="stMain"]').scrollTop;
    slide.style.removeProperty("--fit");
    if (NARROW > innerWidth) return;
    for (let fit = 0.96; fit >= SMALLEST && bottom() > innerHeight - 8; fit -= 0.04) {
      slide.style.setProperty("--fit", fit);
    }
  };
  new MutationObserver(fitSlide).observe(document.body, { childList: true, subtree: true });
  on("resize", fitSlide);
  document.fonts.addEventListener("loadingdone", fitSlide);
  fitSlide();
})();
