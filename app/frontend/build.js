// Bundles these sources and their libraries into the Python package. hatch_build.py runs it.
import { build, stop } from "esbuild";

const outdir = "../gradrill/static";

await Deno.remove(outdir, { recursive: true }).catch(() => {});
const { metafile } = await build({
  entryPoints: ["site.js", "workspace.js", "docs.js", "site.css", "docs.css", "icon.svg"],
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

// The students' pages of the docs are also served, at /help.
for (const page of ["submitting-code.md", "typing-maths.md"]) {
  await Deno.copyFile(`../../docs/${page}`, `${outdir}/${page}`);
}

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
