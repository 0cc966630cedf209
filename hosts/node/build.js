// Compiles the addon against the headers of the Node.js that runs this. Nothing is downloaded.
"use strict";
const { execFileSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const path = require("node:path");

const headers = path.resolve(process.execPath, "../../include/node");
if (!existsSync(path.join(headers, "node_api.h"))) {
  throw new Error(`Node's headers are not in ${headers} (on Debian, install libnode-dev)`);
}
const [compiler, ...flags] = (process.env.CC || "cc").split(/\s+/);
if (process.platform === "darwin") flags.push("-undefined", "dynamic_lookup");
flags.push("-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-I", headers, "-I", "kernel");
const sources = ["addon.c", "kernel/unmux.c", "kernel/unmux_queue.c", "kernel/unmux_split.c"];
execFileSync(compiler, [...flags, "-o", "unmux.node", ...sources], {
  cwd: __dirname,
  stdio: "inherit",
});
