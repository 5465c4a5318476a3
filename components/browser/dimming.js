// Dims what is out of date, once a run has taken a while. Streamlit starts a delayed fade on every
// element at every click, and the browser then paints the whole page again in layers.
const PATIENCE = 500;
let timer = null;
whenARunStartsOrEnds(() => {
  if (isRunning()) {
    timer ??= setTimeout(() => document.body.classList.add("hl-waiting"), PATIENCE);
    return;
  }
  clearTimeout(timer);
  timer = null;
  document.body.classList.remove("hl-waiting");
});
