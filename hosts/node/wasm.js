"use strict";
const modules = require("./modules.js");

/**
 * @param {keyof modules} name the C file in wasm/ that defines its functions
 * @param {Record<string, Function>} env those that the file only declares
 * @returns {{ memory: WebAssembly.Memory } & Record<string, (...args: unknown[]) => number>}
 */
exports.instantiate = (name, env) => {
  const compiled = new WebAssembly.Module(Buffer.from(modules[name], "base64"));
  return /** @type {any} */ (new WebAssembly.Instance(compiled, { env }).exports);
};
