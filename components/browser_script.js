// browser_script.py defines `settings`. This runs again on each change of page.

function storeSecret() {
  const start = `${settings.cookie}=`;
  const stored = document.cookie.split("; ").find((each) => each.startsWith(start));
  const differs = /=[0-9a-f]{64}$/.test(stored ?? "") && stored !== start + settings.secret;
  // Two tabs that open at once are given two secrets. The later tab takes up the earlier one's.
  if (differs && !window.handoffLensStarted && !sessionStorage.getItem(settings.cookie)) {
    sessionStorage.setItem(settings.cookie, "reloaded");
    location.reload();
    return;
  }
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const age = settings.days * 86400;
  document.cookie = `${start}${settings.secret}; Path=/; Max-Age=${age}; SameSite=Strict${secure}`;
}

// Streamlit reconnects without running the page. A new session then knows none of the widgets on
// the screen, and would ignore the first click or upload.
function runAgainOnReconnecting() {
  const app = document.querySelector('[data-testid="stApp"]');
  const state = "data-test-connection-state";
  new MutationObserver(() => {
    if (app.getAttribute(state) !== "CONNECTED") return;
    setTimeout(() => document.querySelector(".st-key-run-again button")?.click());
  }).observe(app, { attributeFilter: [state] });
}

// The first click of a double click can move another button under the pointer, such as the next
// file's Remove. The second click counts only on the control that took the first.
function ignoreStraySecondClicks() {
  let first = "";
  const onClick = (event) => {
    const control = event.target.closest?.("button, a");
    const key = control?.closest('[class*="st-key-"]')?.className.match(/st-key-\S+/);
    const name = control ? `${key} ${control.textContent}` : "";
    if (event.detail === 1) {
      first = name;
    } else if (event.detail > 1 && control && name !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  window.addEventListener("click", onClick, true);
}

if (!window.handoffLensStarted) {
  runAgainOnReconnecting();
  ignoreStraySecondClicks();
}
storeSecret();
window.handoffLensStarted = true;
