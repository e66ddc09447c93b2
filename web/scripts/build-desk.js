// Writes the desk's script and its styles: node scripts/build-desk.js FOLDER

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { build } from "esbuild";

const [folder] = argv.slice(2);
const read = (path) => readFileSync(path, "utf8");
const made = "/* Made by `./run build` from web/src. */\n";

mkdirSync(folder, { recursive: true });
await build({
  entryPoints: ["src/desk/main.tsx"],
  outfile: join(folder, "desk.js"),
  bundle: true,
  minify: true,
  format: "esm",
  banner: { js: `${made}/* It includes Preact.\n\n${read("node_modules/preact/LICENSE")}*/` },
});
writeFileSync(join(folder, "desk.css"), [made, read("src/shared/verdicts.css"), read("src/desk/desk.css")].join("\n"));
