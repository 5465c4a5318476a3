// What every other script here may use.
const one = (selector) => document.querySelector(selector);
const on = (type, listener) => window.addEventListener(type, listener, true);
const swallow = (event) => {
  event.preventDefault();
  event.stopImmediatePropagation();
};
const scrollToTop = () => one('[data-testid="stMain"]')?.scrollTo(0, 0);
