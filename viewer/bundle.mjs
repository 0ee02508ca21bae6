// Usage: node bundle.mjs OUTPUT. Writes the viewer as one page, with its script and style inside.
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const COMMON = { bundle: true, minify: true, write: false, target: "es2022", outdir: "." };

// `import text from "worker:./file"` gives that file, bundled, as a string to start a worker from.
const inlineWorkers = {
  name: "inline-workers",
  setup(builder) {
    builder.onResolve({ filter: /^worker:/ }, async ({ path, resolveDir, kind }) => {
      const file = await builder.resolve(path.slice("worker:".length), { resolveDir, kind });
      return { path: file.path, namespace: "worker" };
    });
    builder.onLoad({ filter: /./, namespace: "worker" }, async ({ path }) => {
      const { outputFiles } = await build({ ...COMMON, entryPoints: [path] });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

const { outputFiles } = await build({
  ...COMMON,
  entryPoints: ["src/main.tsx"],
  plugins: [inlineWorkers],
});
const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
// esbuild escapes "</script>", but within a script "<!--" also changes how HTML is parsed.
const script = output(".js").replaceAll("<!--", "\\x3c!--");
const parts = {
  script,
  style: output(".css"),
  hash: createHash("sha256").update(script).digest("base64"),
};
const template = await readFile("src/page.html", "utf8");
await writeFile(
  process.argv[2],
  template.replace(/\/\*(script|style|hash)\*\//g, (_, name) => parts[name]),
);
