// Finds the jiti that the user's Allure loads TypeScript configs with.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";

// The real path of a package's manifest. Under pnpm, only from there can its own dependencies be seen.
export function manifestOf(name, from) {
  const folders = createRequire(from).resolve.paths(name);
  const manifest = folders.map((folder) => join(folder, name, "package.json")).find(existsSync);
  return manifest && realpathSync(manifest);
}

// The script behind the command `allure`: npm links to it, and pnpm writes a shell script that names it.
function allureOnPath() {
  const command = (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, "allure")).find(existsSync);
  if (!command) return undefined;
  const named = readFileSync(command, "utf8").match(/"\$basedir\/([^"]*allure\/cli\.js)"/);
  return named ? resolve(dirname(command), named[1]) : realpathSync(command);
}

function jitiSeenFrom(file) {
  const core = manifestOf("@allurereport/core", manifestOf("allure", file) ?? file);
  return core && createRequire(core).resolve("jiti");
}

// Its path, or undefined. The project's own Allure comes before the one on the PATH.
export function findJiti(configPath) {
  for (const start of [() => configPath, () => resolve("package.json"), allureOnPath]) {
    try {
      const file = start();
      const jiti = file && jitiSeenFrom(file);
      if (jiti) return jiti;
    } catch {
      // That Allure is unreadable, or too old to have jiti.
    }
  }
}
