// Tells the server when this browser's day ends, so that Today is right before a goal is saved.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const known = () => document.cookie.split("; ").includes(`zone=${zone}`);

if (zone && !known()) {
  document.cookie = `zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  const assumed = document.querySelector("[data-assumed-zone]")?.dataset.assumedZone;
  if (assumed && assumed !== zone && known()) location.replace(location.pathname);
}
