// Evaluates an allurerc for allure-tui, and calls its matchers and filters on request.
// Usage: node bridge.mjs CONFIG INPUT_FD OUTPUT_FD. Messages are JSON behind a four-byte length.
import { readSync, writeSync } from "node:fs";
import * as modules from "node:module";
import { pathToFileURL } from "node:url";
import { findJiti, manifestOf } from "./find-jiti.mjs";

const [configPath, input, output] = process.argv.slice(2);
const configUrl = pathToFileURL(configPath).href;
const BUILT_IN = "allure-tui:built-in-rules";
const WITHHELD = Symbol();

// `defineConfig` returns its argument, so a config can be read on a box where Allure is not installed.
const ALLURE_STAND_IN = { defineConfig: (config) => config };
const hooks = `export async function resolve(specifier, context, next) {
  if (specifier === "${BUILT_IN}") {
    const from = { ...context, parentURL: ${JSON.stringify(configUrl)} };
    return next("allure/rules", from).catch(() => next("@allurereport/core", from));
  }
  try { return await next(specifier, context); } catch (error) {
    if (specifier !== "allure") throw error;
    return { url: "data:text/javascript,export const defineConfig = (config) => config;", shortCircuit: true };
  }
}`;
modules.register?.(`data:text/javascript,${encodeURIComponent(hooks)}`);
const load = modules.Module._load;
modules.Module._load = (request, ...rest) => {
  try {
    return load(request, ...rest);
  } catch (error) {
    if (request !== "allure") throw error;
    return ALLURE_STAND_IN;
  }
};

// What a config prints may be a secret, so it is counted and never passed on.
let printed = 0;
for (const stream of [process.stdout, process.stderr]) {
  stream.write = (text, ...rest) => {
    const fromNode = /^\(node:\d+\)/.test(text);
    const fromAllure = new Error().stack.includes("/clipanion/"); // importing "allure" makes it print its usage
    if (!fromNode && !fromAllure) printed += 1;
    rest.find((argument) => typeof argument === "function")?.();
    return true;
  };
}

function readExactly(size) {
  const buffer = Buffer.alloc(size);
  for (let filled = 0; filled < size; ) {
    const count = readSync(Number(input), buffer, filled, size - filled, null);
    if (!count) process.kill(0, "SIGKILL"); // allure-tui has gone: end the whole process group
    filled += count;
  }
  return buffer;
}

function send(message) {
  const body = Buffer.from(JSON.stringify(message));
  const frame = Buffer.concat([Buffer.alloc(4), body]);
  frame.writeUInt32BE(body.length);
  for (let written = 0; written < frame.length; ) written += writeSync(Number(output), frame, written);
}

const functions = [];

function plain(value, depth = 0) {
  if (typeof value === "function") return { $function: functions.push(value) - 1 };
  if (value instanceof RegExp) return { $regexp: value.source, flags: value.flags };
  if (typeof value === "bigint") return Number(value);
  if (value === Infinity || value === -Infinity) return String(value); // JSON would make it null
  if (value === null || value === undefined || depth > 6) return null;
  if (typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => plain(item, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item, depth + 1)]));
}

// Only the keys, for the parts that are searched for a misplaced rule. They may hold anything, cycles too.
function outline(value, seen = new Set(), depth = 0) {
  if (typeof value !== "object" || value === null || seen.has(value) || depth > 6) return null;
  seen.add(value);
  if (Array.isArray(value)) return value.map((item) => outline(item, seen, depth + 1));
  const properties = Object.entries(Object.getOwnPropertyDescriptors(value));
  return Object.fromEntries(properties.map(([key, property]) => [key, outline(property.value, seen, depth + 1)]));
}

async function loadConfig() {
  const jitiPath = /\.[cm]?ts$/i.test(configPath) && findJiti(configPath);
  if (!jitiPath) return (await import(configUrl)).default;
  const { createJiti } = modules.createRequire(configUrl)(jitiPath);
  const virtualModules = manifestOf("allure", configPath) ? {} : { allure: ALLURE_STAND_IN };
  return createJiti(configUrl, { fsCache: false, virtualModules }).import(configPath, { default: true });
}

async function describe(keys) {
  const config = await loadConfig();
  if (typeof config !== "object" || config === null) return { config: null, printed };
  const others = Object.keys(config).filter((key) => !keys.includes(key));
  const described = Object.fromEntries([
    ...others.map((key) => [key, outline(config[key])]),
    ...keys.map((key) => [key, plain(config[key])]),
  ]);
  if (Array.isArray(config.qualityGate?.use)) {
    const builtIn = await import(BUILT_IN).then((found) => found.qualityGateDefaultRules, () => []);
    const isBuiltIn = (rule) => builtIn.some((known) => known.validate === rule?.validate);
    described.qualityGate.use = config.qualityGate.use.map((rule) => ({ rule: rule?.rule, builtIn: isBuiltIn(rule) }));
  }
  return { config: described, printed };
}

// Some fields take time to work out, and are sent only once a function has asked for one.
function call({ numbers, values, withheld }) {
  const guard = {
    get(result, field) {
      if (withheld.includes(field)) throw { [WITHHELD]: field };
      return result[field];
    },
  };
  const answers = (value) => numbers.map((number) => Boolean(functions[number](value)));
  return { answers: values.map((value) => answers(withheld.length ? new Proxy(value, guard) : value)) };
}

function failure(error) {
  const line = `${error?.stack}`.split("\n").find((text) => text.includes(configUrl) || text.includes(configPath));
  const jitiCannotParse = /^\w*ParseError: /.test(error?.message);
  return {
    error: {
      name: jitiCannotParse ? "SyntaxError" : `${error?.name ?? "Error"}`,
      code: `${error?.code ?? ""}`,
      message: `${error?.message ?? error}`.split("\n")[0],
      line: Number(line?.match(/:(\d+)(:\d+\)?)?$/)?.[1] ?? 0),
    },
    version: process.version,
  };
}

for (;;) {
  const request = JSON.parse(readExactly(readExactly(4).readUInt32BE()));
  try {
    send(request.keys ? await describe(request.keys) : call(request));
  } catch (error) {
    send(error?.[WITHHELD] ? { needs: error[WITHHELD] } : failure(error));
  }
}
