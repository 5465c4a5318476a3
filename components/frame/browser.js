const one = (selector) => document.querySelector(selector);
const on = (type, listener) => window.addEventListener(type, listener, true);
const swallow = (event) => (event.preventDefault(), event.stopImmediatePropagation());
const app = one('[data-testid="stApp"]');
const watch = (name, listener) =>
  new MutationObserver(() => listener(app.getAttribute(name))).observe(app, { attributeFilter: [name] });

// Store the secret by which the server finds this browser's work. Two tabs that open at once are
// given two secrets, so the later tab takes up the earlier one's.
const stored = document.cookie.match(`(?:^|; )${settings.cookie}=([0-9a-f]{64})`)?.[1];
if (stored && stored !== settings.secret && !sessionStorage.getItem(settings.cookie)) {
  sessionStorage.setItem(settings.cookie, "reloaded");
  location.reload();
} else {
  const rules = `Path=/; Max-Age=${settings.days * 86400}; SameSite=Strict`;
  document.cookie = `${settings.cookie}=${settings.secret}; ${rules}${location.protocol === "https:" ? "; Secure" : ""}`;
}

// Streamlit reconnects without running the page, and a new session would ignore the first click.
watch("data-test-connection-state", (state) => {
  if (state === "CONNECTED") setTimeout(() => one(".st-key-run-again button")?.click());
});

// The second click of a double click would add a second thing, or land on what has moved there.
on("click", (event) => {
  if (event.detail > 1 && event.target.closest('[class*="st-key-once-"], .stDownloadButton')) swallow(event);
  if (event.detail > 1 && one(".stDialog") && !event.target.closest('[role="dialog"]')) swallow(event);
});

// A link or a download holds what the last run gave it, so it waits for the run of the last input.
const STARTS_A_RUN = '.stButton button, .stFormSubmitButton button, [role="option"], .stButtonGroup [aria-checked="false"]';
let [waitUntil, inputTimes, delay, typedIn] = [0, [], 0, null];
const expectARun = () => {
  inputTimes = [...(waitUntil > Date.now() ? inputTimes : []), Date.now()];
  waitUntil = Date.now() + 3000;
};
watch("data-test-script-state", (state) => {
  if (state === "running" && inputTimes.length) delay = Date.now() - inputTimes.shift();
  // A later input takes about as long to reach the server as the one that began this run.
  waitUntil = Math.max(state === "running" ? Date.now() + 400 : 0, ...inputTimes.map((time) => time + delay + 1000));
});
on("input", ({ target }) => (target.type === "checkbox" ? expectARun() : (typedIn = target)));
on("focusout", ({ target }) => {
  if (target === typedIn && !target.closest(".stForm")) expectARun();
  typedIn = null;
});
on("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey || target.matches("input"))) typedIn = null;
});
on("click", (event) => {
  if (event.target.closest(STARTS_A_RUN)) expectARun();
  const control = event.target.closest(".stDownloadButton button, .stPageLink a");
  const isRunning = () => app.dataset.testScriptState !== "notRunning";
  const mustWait = () => waitUntil > Date.now() || (control.matches("button") && isRunning());
  if (!control || event.ctrlKey || event.metaKey || !mustWait()) return;
  swallow(event);
  const timer = setInterval(() => mustWait() || (clearInterval(timer), control.click()), 50);
});
// A field is saved when it is left, which a reload does not do.
on("beforeunload", (event) => typedIn?.matches("textarea, .stTextInput input") && event.preventDefault());

// A list of texts takes a new one on Enter. Leaving the field does the same, as in any other field.
const enterTheText = (target) => {
  const field = document.activeElement;
  const list = field.matches(".stMultiSelect input") && !field.closest(".stForm") && field.closest(".stMultiSelect");
  if (!list || !field.value.trim() || list.contains(target) || target?.closest('[role="listbox"]')) return;
  field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  expectARun();
};
on("keydown", (event) => event.key === "Tab" && enterTheText(null));
on("pointerdown", (event) => enterTheText(event.target));

// An open menu is drawn at the end of the page, so Tab would leave its button for another control.
on("keydown", (event) => {
  if (event.key !== "Tab" || event.shiftKey || !event.target.matches('[data-testid="stPopoverButton"][aria-expanded="true"]')) return;
  const stops = one('[data-testid="stPopoverBody"]')?.querySelectorAll("a, button, input, textarea") ?? [];
  event.preventDefault();
  [...stops].find((each) => each.tabIndex >= 0 && !each.disabled && each.checkVisibility())?.focus();
});

// Another page, or a request that a finding opens, starts at its top.
const scrollToTop = () => one('[data-testid="stMain"]')?.scrollTo(0, 0);
new MutationObserver(scrollToTop).observe(one("title"), { childList: true });
on("click", ({ target }) => target.closest("[class*='st-key-show-'] button") && scrollToTop());

// A slide's type shrinks until the slide fits the window. In a narrow one, scrolling reads better.
const fitTheSlide = () => {
  const slide = one(".hl-slide");
  const bottom = () => one(".st-key-tour-stage").getBoundingClientRect().bottom + one('[data-testid="stMain"]').scrollTop;
  slide?.style.removeProperty("--fit");
  for (let fit = 0.96; slide && innerWidth >= 900 && fit >= 0.5 && bottom() > innerHeight - 8; fit -= 0.04) {
    slide.style.setProperty("--fit", fit);
  }
};
new MutationObserver(fitTheSlide).observe(document.body, { childList: true, subtree: true });
on("resize", fitTheSlide);
document.fonts.addEventListener("loadingdone", fitTheSlide);
fitTheSlide();
