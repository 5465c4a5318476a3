// A download or a link holds what the last run gave it, so it waits for an edit to be saved.
const DOWNLOAD = '[data-testid="stDownloadButton"] button';
const LINK = '[data-testid="stPageLink"] a';
const STARTS_A_RUN = '.stButton button, [data-testid="stButtonGroup"] button:not([data-selected])';
const NEVER_SAVED =
  '[data-testid="stForm"], [data-testid="stDialog"], [type="file"], [role="combobox"], .st-key-unseen';
// Some edits start no run, such as a number out of range. Those in the editor always do.
const longestWait = (field) => (field.closest(".st-key-workbench") ? 30000 : 6000);
const QUIET = 1500;
const receipt = () => one(".st-key-receipt input")?.value;
let quietFrom = 0;
whenARunStartsOrEnds(() => (quietFrom = Date.now()));
let saved = null;
let edit = null;
let waiting = null;
let released = null;
const mayBeFollowed = () => edit.overlaps && quietFrom + QUIET > Date.now();
const noteEdit = (field) => {
  if (field.closest(NEVER_SAVED)) return;
  // While an earlier edit may be unanswered, the next receipt may be that one's.
  const isRecent = edit !== null && edit.deadline > Date.now();
  const overlaps = isRecent && (edit.receipt === receipt() || mayBeFollowed());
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
  if (event.key !== "Enter" || !saves) return;
  const list = event.target.closest(".stMultiSelect");
  if (list && event.target.value.trim()) noteEdit(list);
  else noteTyping(event);
});
// A field is saved when it is left, which a reload does not do.
on("beforeunload", (event) => {
  const field = document.activeElement;
  const isText = field.matches('.st-key-workbench :is(textarea, [data-testid="stTextInput"] input)');
  if (isText && field.value !== saved) event.preventDefault();
});
on("change", (event) => event.target.type === "checkbox" && noteEdit(event.target));
on("click", ({ target }) => target.closest(STARTS_A_RUN) && noteEdit(target));
on("click", (event) => {
  const control = event.target.closest(`${DOWNLOAD}, ${LINK}`);
  if (!control || control === released || event.ctrlKey || event.metaKey) return;
  const isDownload = control.matches(DOWNLOAD);
  if (isDownload && event.detail > 1) return swallow(event);
  let latest = receipt();
  const isUnanswered = () => {
    if (latest !== receipt()) [latest, quietFrom] = [receipt(), Date.now()];
    return (edit.receipt === latest || mayBeFollowed()) && edit.deadline > Date.now();
  };
  // A run replaces the file behind each download, and throws the old one away.
  const isBehind = () => (edit && isUnanswered()) || (isDownload && isRunning());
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
