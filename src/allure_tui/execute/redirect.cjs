// Sends what allure-js writes into a trial's own folder. Node loads this before the runner, through NODE_OPTIONS.
//
// Its adapters take their folder from the runner's config and from no variable, but all write through one class of
// allure-js-commons. A call is redirected only if it comes from there, so a test's own files are left alone.
"use strict";

const fs = require("fs");
const path = require("path");

const FOLDER = path.join(__dirname, "allure");
const NAME = /-(result|container|globals|perf)\.json$|-attachment|^\.allure-write-|^(environment\.properties|categories\.json)$/;
const WRITER = /[\\/]allure-js-commons[\\/].*FileSystem\w*Writer/;

// For each function, which of its arguments are written to.
const TARGETS = { openSync: [0], writeFileSync: [0], copyFileSync: [1], renameSync: [0, 1], rmSync: [0] };

function isCalledByTheWriter() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Error.stackTraceLimit = 4;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName()).join("\n");
  const { stack } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return WRITER.test(stack);
}

for (const [name, targets] of Object.entries(TARGETS)) {
  const original = fs[name];
  fs[name] = function (...args) {
    const isRead = name === "openSync" && args[1] === "r";
    const named = targets.filter((index) => typeof args[index] === "string" && NAME.test(path.basename(args[index])));
    if (named.length && !isRead && isCalledByTheWriter()) {
      for (const index of named) args[index] = path.join(FOLDER, path.basename(args[index]));
    }
    return original.apply(this, args);
  };
}
require("module").syncBuiltinESMExports();
