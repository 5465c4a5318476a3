// The second click of a double click counts only on the control that took the first, since the
// first can move another under the pointer, such as the next file's Remove. Where it would add or
// delete a second thing it never counts. Such a button, or a container around it, has a key that
// starts with "once-".
let first = "";
on("click", (event) => {
  const control = event.target.closest("button, a");
  const key = control?.closest('[class*="st-key-"]')?.className.match(/st-key-\S+/);
  const name = control ? `${key} ${control.textContent}` : "";
  if (event.detail === 1) first = name;
  const hasMoved = control && name !== first;
  if (event.detail > 1 && (hasMoved || event.target.closest('[class*="st-key-once-"]'))) swallow(event);
});
// Nor does it close the dialog that the first has opened.
on("click", (event) => {
  const isBeside = one('[data-testid="stDialog"]') && !event.target.closest('[role="dialog"]');
  if (event.detail > 1 && isBeside) swallow(event);
});
