// Streamlit reconnects without running the page. A new session then knows none of the widgets on
// the screen, and would ignore the first click or upload.
const STATE = "data-test-connection-state";
new MutationObserver(() => {
  if (app.getAttribute(STATE) !== "CONNECTED") return;
  setTimeout(() => one(".st-key-run-again button")?.click());
}).observe(app, { attributeFilter: [STATE] });
