// The package as users get it, and the committed WebAssembly.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { dirname } = require("node:path");
const { test } = require("node:test");
const manifest = require("unmux/package.json");
const { HI } = require("./common.js");

// A scratch folder, with copies of these paths.
function scratch(t, ...paths) {
  const folder = fs.mkdtempSync(`${tmpdir()}/unmux-`);
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const path of paths) fs.cpSync(path, `${folder}/${path}`, { recursive: true });
  return folder;
}

function installsAndDecodes(t, ...args) {
  const cwd = scratch(t);
  const bin = scratch(t);
  for (const name of ["node", "npm", "git", "sh", "basename", "sed", "uname"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    fs.symlinkSync(name === "node" ? process.execPath : path.trim(), `${bin}/${name}`);
  }
  const env = { PATH: bin, HOME: scratch(t), npm_config_update_notifier: "false" };
  fs.writeFileSync(`${cwd}/package.json`, "{}");
  execFileSync("npm", ["install", "--offline", "--no-audit", ...args], { cwd, env });

  const script = 'import { demuxStream } from "unmux"; demuxStream(process.stdin, process.stdout)';
  const out = execFileSync("node", ["--input-type=module", "-e", script], { cwd, env, input: HI });
  assert.equal(String(out), "hi\n");
  const installed = `${cwd}/node_modules/unmux`;
  const types = `${installed}/${require(`${installed}/package.json`).types}`;
  assert.ok(fs.existsSync(types));
  assert.match(fs.readFileSync(`${dirname(types)}/README.md`, "utf8"), /^# unmux for Node/);
  assert.ok(fs.existsSync(`${installed}/LICENSE`) && !fs.existsSync(`${installed}/kernel`));
}

test("the tarball installs with no compiler and no script", (t) => {
  installsAndDecodes(t, "--ignore-scripts", fs.realpathSync(`build/unmux-${manifest.version}.tgz`));
});

// The repository is made from the working tree, so this also runs in a source tarball.
test("a git URL installs with no compiler", (t) => {
  const files = ["package.json", ".gitignore", ".gitattributes", "LICENSE"];
  const cwd = scratch(t, "programs", "kernel", ...files);
  const git = (...args) => execFileSync("git", args, { cwd, env: { PATH: process.env.PATH } });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "test");
  installsAndDecodes(t, `git+file://${cwd}`);
});

test("the manifest for git differs from the tarball's only in its paths", () => {
  const forGit = fs.readFileSync("package.json", "utf8");
  assert.deepEqual(JSON.parse(forGit.replaceAll("programs/node/", "")), manifest);
});

test("the committed WebAssembly matches the source, and would not after a change", (t) => {
  const cwd = scratch(t, "programs/node", "kernel");
  const check = () => spawnSync("sh", ["programs/node/wasm/build.sh", "check"], { cwd });
  const { status, stdout, stderr } = check();
  assert.equal(status, 0, String(stderr));
  if (stdout.length > 0) t.diagnostic(String(stdout));
  fs.appendFileSync(`${cwd}/kernel/unmux_queue.c`, "\n");
  assert.equal(check().status, 1);
});
