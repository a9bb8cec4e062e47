// Writes dist/: the libraries, and a shell for each of src/pages/*.ts. With --check, only compares.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");
/** The library that provides each package. @type {Record<string, string>} */
const PROVIDERS = {
  "@observablehq/plot": "charts",
  d3: "charts",
  "d3-sankey": "charts",
  openchemlib: "chemistry",
};

/** @type {import("esbuild").Plugin} */
const fromLibraries = {
  name: "from-libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      path in PROVIDERS ? { path, namespace: "library" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "library" }, ({ path }) => ({
      contents: `module.exports = globalThis.${PROVIDERS[path]}?.["${path}"] ?? {};`,
    }));
  },
};

/** @param {string} entry @param {import("esbuild").BuildOptions} options */
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    ...options,
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    target: "es2022",
    outdir: "dist",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const [script, style] = [".js", ".css"].map(
    (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? "",
  );
  if (/<\/script|<!--/i.test(script)) throw new Error(`${entry} cannot stand inside a page`);
  return { script, style, inputs: Object.keys(metafile.inputs) };
}

/** A library, headed by the licence of every package in it. @param {string} name */
async function library(name) {
  const { script, inputs } = await bundle(`src/libraries/${name}.ts`, { minify: true });
  const folders = inputs.flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const licences = [...new Set(folders)].sort().map((folder) => {
    const read = (/** @type {string} */ file) => readFileSync(join(ROOT, folder, file), "utf8");
    const file = readdirSync(join(ROOT, folder)).find((file) => /^licen[cs]e/i.test(file));
    const { name, version, license } = JSON.parse(read("package.json"));
    // A browser reads line ends as \n before it hashes a script.
    return `${name} ${version}\n\n${file ? read(file).replaceAll("\r", "").trim() : license}`;
  });
  return `/*!\n${licences.join("\n\n----\n\n")}\n*/\n${script}`;
}

/** A page without its data and libraries. @param {string} name @param {string[]} libraries */
async function shell(name, libraries) {
  const { script, style } = await bundle(`src/pages/${name}.ts`, { plugins: [fromLibraries] });
  const hashes = [...libraries, script].map(
    (code) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`,
  );
  /** @type {Record<string, string>} */
  const parts = {
    hashes: hashes.join(" "),
    style: `<style>${style}</style>`,
    script: `<script>${script}</script>`,
  };
  const template = readFileSync(join(ROOT, "src/shell.html.in"), "utf8");
  return template.replace(/\{\{(\w+)\}\}/g, (_, part) => parts[part]);
}

/** The text of each file of dist/, from the sources as they are now. */
export async function products() {
  const names = (/** @type {string} */ folder) =>
    readdirSync(join(ROOT, "src", folder)).map((file) => parse(file).name);
  const files = new Map();
  for (const name of names("libraries")) files.set(`${name}.js.gz`, await library(name));
  const libraries = [...files.values()];
  for (const name of names("pages")) files.set(`${name}.html.gz`, await shell(name, libraries));
  return /** @type {Map<string, string>} */ (files);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const wanted = await products();
  for (const name of new Set([...wanted.keys(), ...readdirSync(DIST)])) {
    const [path, text] = [join(DIST, name), wanted.get(name)];
    // Texts are compared, since the compressed bytes vary with the version of zlib.
    if (existsSync(path) && gunzipSync(readFileSync(path)).toString() === text) continue;
    if (process.argv.includes("--check")) {
      console.error(`dist/${name} is stale: run \`npm run build\` and commit the result`);
      process.exitCode = 1;
    } else if (text === undefined) rmSync(path);
    else writeFileSync(path, gzipSync(text, { level: 9 }));
  }
}
