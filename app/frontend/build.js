// Bundles these sources and their libraries into the Python package. hatch_build.py runs it.
import { build, stop } from "esbuild";
import katex from "katex";

const outdir = "../gradrill/static";

await Deno.remove(outdir, { recursive: true }).catch(() => {});
const { metafile } = await build({
  entryPoints: [
    ...["site", "enhance", "practice", "exam", "review", "setting", "editor", "preview", "docs"].map((name) => `${name}.js`),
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
