// Writes a zip for each browser: node scripts/build-extension.js VERSION FOLDER

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { argv } from "node:process";
import { build } from "esbuild";
import { strToU8, zipSync } from "fflate";
import { manifests } from "./manifest.js";

const [version, folder] = argv.slice(2);

// Not minified: people should be able to read what they install.
const { outputFiles } = await build({
  entryPoints: {
    worker: "src/extension/worker/main.ts",
    page: "src/extension/page/main.ts",
    panel: "src/extension/panel/main.tsx",
    options: "src/extension/options/main.tsx",
  },
  loader: { ".css": "text" },
  bundle: true,
  outdir: "dist",
  write: false,
});

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const licences = Object.keys(dependencies).map((name) => {
  const place = join("node_modules", name);
  const file = readdirSync(place).find((one) => one.startsWith("LICENSE"));
  return `${name}\n\n${readFileSync(join(place, file), "utf8")}`;
});

const files = Object.fromEntries([
  ...outputFiles.map((file) => [basename(file.path), file.contents]),
  ...readdirSync("static").map((name) => [name, readFileSync(join("static", name))]),
  ["verdicts.css", readFileSync("src/shared/verdicts.css")],
  ["LICENSES.txt", strToU8([readFileSync("../LICENSE", "utf8"), ...licences].join("\n\n"))],
]);

mkdirSync(folder, { recursive: true });
for (const [browser, manifest] of Object.entries(manifests)) {
  const text = strToU8(JSON.stringify({ ...manifest, version }, null, 2));
  // With a fixed date, the same source always gives the same bytes.
  const zip = zipSync({ "manifest.json": text, ...files }, { level: 9, mtime: new Date(2000, 0) });
  writeFileSync(join(folder, `${browser}.zip`), zip);
}
