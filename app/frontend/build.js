// Bundles these sources and their libraries into the Python package. hatch_build.py runs it.
import { build, stop } from "esbuild";
import katex from "katex";

const outdir = "../gradrill/static";

await Deno.remove(outdir, { recursive: true }).catch(() => {});
const { metafile } = await build({
  entryPoints: [
    ...["site", "enhance", "practice", "exam", "review", "marking", "setting", "editor", "preview", "compose", "lti", "docs"].map((name) => `${name}.js`),
    ...["site.css", "docs.css", "icon.svg"],
  ],
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  minify: true,
  metafile: true,
  // Every browser that we support takes WOFF2, which KaTeX lists first.
  loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty", ".svg": "copy" },
});
await stop();

// The docs are also served, at /help.
for await (const { name } of Deno.readDir("../../docs")) {
  if (name.endsWith(".md")) await Deno.copyFile(`../../docs/${name}`, `${outdir}/${name}`);
}

// The publishing check has no JavaScript to run KaTeX with, so it is told which commands exist.
const candidates = (await Deno.readTextFile("node_modules/katex/dist/katex.mjs")).match(/\\[A-Za-z]+/g);
const commands = [...new Set(candidates)].filter((command) => {
  if (/^\\(show|message|errmessage)$/.test(command)) return false; // these write to the console
  try {
    return katex.__parse(command, { strict: false });
  } catch (error) {
    return !error.message.includes("Undefined control sequence");
  }
});
await Deno.writeTextFile("../../graders/gradrill_graders/checking/katex-commands.txt", commands.sort().join("\n"));

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
let notices = "";
for (const folder of [...packages].sort()) {
  for await (const { name } of Deno.readDir(folder)) {
    if (/^(licen[cs]e|notice)|bundle\.js\.LICENSE/i.test(name)) {
      const text = await Deno.readTextFile(`${folder}/${name}`);
      notices += `==== ${folder.split("node_modules/").at(-1)}: ${name} ====\n\n${text}\n\n`;
    }
  }
}
await Deno.writeTextFile(`${outdir}/LICENCES.txt`, notices);
