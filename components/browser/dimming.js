// Dims what is out of date, once a run has taken a while. Streamlit starts a delayed fade on every
// element at every click, and the browser then paints the whole page again in layers.
const PATIENCE = 500;
const STATE = "data-test-script-state";
const app = one('[data-testid="stApp"]');
let timer = null;
new MutationObserver(() => {
  if (app.getAttribute(STATE) === "notRunning") {
    clearTimeout(timer);
    timer = null;
    document.body.classList.remove("hl-waiting");
  } else {
    timer ??= setTimeout(() => document.body.classList.add("hl-waiting"), PATIENCE);
  }
}).observe(app, { attributeFilter: [STATE] });
