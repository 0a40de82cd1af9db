// The pages that a learning platform shows in a frame of its own.

// A choice of link is handed to the platform at once. The button is for a browser with no scripts.
document.querySelector("#reply")?.submit();

// The platform waits for this before it closes its dialogue. It holds nothing secret.
if (document.querySelector("#registered")) {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
}

// What the instructor has set up in the other window is listed when they come back.
const refresh = document.querySelector("#refresh");
document.querySelector("#enter")?.addEventListener("submit", () => {
  if (refresh) document.addEventListener("visibilitychange", () => document.hidden || refresh.submit());
});
