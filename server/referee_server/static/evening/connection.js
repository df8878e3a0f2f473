// Talks to the server, and keeps trying when it can't. Meanwhile the page says what is wrong.
const RETRY_MS = 2000;
const PATIENCE_MS = 15000;
const LOST = "The connection is lost. Trying again…";
const LOGGED_OUT = "You have been logged out. Reload this page to log in and go on.";
const REFUSALS = { 400: LOGGED_OUT, 401: LOGGED_OUT, 403: LOGGED_OUT, 404: "This cup is no longer here." };

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

function report(trouble) {
  const notice = document.getElementById("trouble");
  if (notice.textContent !== trouble) notice.textContent = trouble;
}

// The answer's JSON, or null if there is none.
export async function ask(url, request = {}) {
  try {
    const answer = await fetch(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (answer.status === 409) location.reload(); // the cup has changed under this page
    const isGood = answer.ok && !answer.redirected;
    const content = isGood ? await answer.json() : null;
    report(isGood ? "" : answer.redirected ? LOGGED_OUT : (REFUSALS[answer.status] ?? LOST));
    return content;
  } catch {
    report(LOST);
    return null;
  }
}

// Asks until there is an answer, or it is no longer wanted.
export async function insist(url, request = {}, isWanted = () => true) {
  while (isWanted()) {
    const content = await ask(url, request);
    if (content) return isWanted() ? content : null;
    await sleep(RETRY_MS);
  }
  return null;
}

export function posting() {
  return { method: "POST", body: new URLSearchParams({ csrf_token: document.body.dataset.csrf }) };
}
