// Usage: node bundle.mjs PAGE NOTICES. Writes the viewer as one page, with its script and style
// inside, and the licences of what it holds.
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const packages = new Set();

async function bundle(options) {
  const common = { bundle: true, minify: true, target: "es2022", legalComments: "none" };
  const result = await build({ ...common, ...options, write: false, outdir: ".", metafile: true });
  for (const input of Object.keys(result.metafile.inputs)) {
    const [folder] = input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
    if (folder) packages.add(folder);
  }
  return result;
}

// The page is passed on by itself, so it carries the licences of all that is in it.
async function notices() {
  const files = [
    ["quern", "../LICENSE"],
    ...[...packages]
      .sort()
      .map((folder) => [folder.split("node_modules/").pop(), `${folder}/LICENSE`]),
    ["wasi-libc", "src/host/wasi-libc-notice.txt"],
  ];
  const texts = files.map(
    async ([name, file]) => `== ${name} ==\n\n${await readFile(file, "utf8")}`,
  );
  return (await Promise.all(texts)).join("\n").replaceAll(/--(?=!?>)/g, "- -");
}

// `import text from "worker:./file"` gives that file, bundled, as a string to start a worker from.
const inlineWorkers = {
  name: "inline-workers",
  setup(builder) {
    builder.onResolve({ filter: /^worker:/ }, async ({ path, resolveDir, kind }) => {
      const file = await builder.resolve(path.slice("worker:".length), { resolveDir, kind });
      return { path: file.path, namespace: "worker" };
    });
    builder.onLoad({ filter: /./, namespace: "worker" }, async ({ path }) => {
      const { outputFiles } = await bundle({ entryPoints: [path] });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

const { outputFiles } = await bundle({
  entryPoints: ["src/main.tsx"],
  plugins: [inlineWorkers],
});
const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
// esbuild escapes "</script>", but within a script "<!--" also changes how HTML is parsed.
const script = output(".js").replaceAll("<!--", "\\x3c!--");
const parts = {
  script,
  notices: await notices(),
  style: output(".css"),
  hash: createHash("sha256").update(script).digest("base64"),
};
const template = await readFile("src/page.html", "utf8");
await writeFile(
  process.argv[2],
  template.replace(/\/\*(script|style|hash|notices)\*\//g, (_, name) => parts[name]),
);
await writeFile(process.argv[3], parts.notices);
