// The page of `gradrill preview`, which follows a file as it is saved.
import { pause, request } from "./http.js";
import { Pane } from "./pane.js";

const POLL = 300;

const pane = new Pane(location.pathname);

for (let shown; ; await pause(POLL)) {
  const digest = await request("GET", `${pane.address}/digest`).then((reply) => reply.text(), () => null);
  if (digest !== shown) await pane.show();
  shown = digest;
}
