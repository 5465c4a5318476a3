// Stores the secret by which the server finds this browser's work.
const start = `${settings.cookie}=`;
const stored = document.cookie.split("; ").find((each) => each.startsWith(start));
const differs = /=[0-9a-f]{64}$/.test(stored ?? "") && stored !== start + settings.secret;
// Two tabs that open at once are given two secrets. The later tab takes up the earlier one's.
if (differs && !window.handoffLensStarted && !sessionStorage.getItem(settings.cookie)) {
  sessionStorage.setItem(settings.cookie, "reloaded");
  location.reload();
} else {
  const secure = location.protocol === "https:" ? "; Secure" : "";
  const age = settings.days * 86400;
  document.cookie = `${start}${settings.secret}; Path=/; Max-Age=${age}; SameSite=Strict${secure}`;
}
