// What every other script here may use.
const one = (selector) => document.querySelector(selector);
const on = (type, listener) => window.addEventListener(type, listener, true);
const swallow = (event) => {
  event.preventDefault();
  event.stopImmediatePropagation();
};
const scrollToTop = () => one('[data-testid="stMain"]')?.scrollTo(0, 0);
const app = one('[data-testid="stApp"]');
const isRunning = () => app.dataset.testScriptState !== "notRunning";
const whenARunStartsOrEnds = (listener) =>
  new MutationObserver(listener).observe(app, { attributeFilter: ["data-test-script-state"] });
