// Signing in, choosing the page, and keeping it fresh.
//
// The token is in sessionStorage, not a cookie: a cookie would also go to every other port of this host.

import { Refused, api } from "./common.js";
import { jobPage } from "./job.js";
import { overviewPage } from "./overview.js";
import { sqlPage } from "./sql.js";

const BUSY_REFRESH = 1000;
const IDLE_REFRESH = 3000;

const [main, nav, signIn, refusal, trouble] = ["main", "nav", "#sign-in", "#refusal", "#trouble"].map((selector) =>
  document.querySelector(selector),
);

let overview = null;
/** `{ element, update(overview) }` */
let page = null;
let leaving = new AbortController();
let timer;

function route() {
  leaving.abort();
  leaving = new AbortController();
  page = null;
  if (overview) {
    const place = new URLSearchParams(location.hash.slice(1));
    const make = place.has("job") ? jobPage : place.has("sql") ? sqlPage : overviewPage;
    page = make(place, leaving.signal);
    page.update(overview);
    document.title = `${place.get("job") ?? (place.has("sql") ? "SQL" : "Jobs")} · nimgrid`;
  }
  main.replaceChildren(...(page ? [page.element] : []));
  nav.hidden = !page;
  signIn.hidden = !!page;
}

function signOut(reason) {
  sessionStorage.removeItem("token");
  overview = null;
  refusal.textContent = reason;
  refusal.hidden = !reason;
  route();
}

async function refresh() {
  if (!sessionStorage.getItem("token") || (document.hidden && page)) return;
  try {
    const fresh = await api("overview");
    if (!sessionStorage.getItem("token")) return;
    overview = fresh;
    trouble.hidden = true;
    if (page) page.update(overview);
    else route();
  } catch (error) {
    if (error instanceof Refused) return signOut(error.message);
    const cause = error instanceof TypeError ? "the dashboard has stopped" : error.message;
    trouble.textContent = `Not up to date: ${cause}. Trying again.`;
    trouble.hidden = false;
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, overview?.workers.length ? BUSY_REFRESH : IDLE_REFRESH);
}

/** Takes a token, with or without its quotes, or a whole access file. */
function enter(text) {
  const token = text.match(/"token"\s*:\s*"([^"]*)"/)?.[1] ?? text.replace(/[\s",]/g, "");
  signIn.reset();
  if (!/^[!-~]{1,1000}$/.test(token)) return signOut("that is neither a token nor an access file");
  sessionStorage.setItem("token", token);
  refresh();
}

signIn.onsubmit = (event) => {
  event.preventDefault();
  enter(signIn.token.value);
};
signIn.access.onchange = async () => enter(await signIn.access.files[0].slice(0, 65536).text());
document.querySelector("#sign-out").onclick = () => signOut("");
document.onvisibilitychange = refresh;
window.onhashchange = route;

if (sessionStorage.getItem("token")) refresh();
else route();
