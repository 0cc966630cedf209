// The package as users get it, and the committed WebAssembly.
"use strict";
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { tmpdir } = require("node:os");
const { dirname } = require("node:path");
const { test } = require("node:test");
const { capture } = require("./common.js");

const manifest = require("unmux/package.json");
const tarball = fs.realpathSync(`build/unmux-${manifest.version}.tgz`);

function scratch(t) {
  const folder = fs.mkdtempSync(`${tmpdir()}/unmux-`);
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

function copyOf(t, ...paths) {
  const folder = scratch(t);
  for (const path of paths) fs.cpSync(path, `${folder}/${path}`, { recursive: true });
  return folder;
}

function installsAndDecodes(t, ...args) {
  const [cwd, bin] = [scratch(t), scratch(t)];
  for (const name of ["node", "npm", "git", "sh", "basename", "sed", "uname"]) {
    const path = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    fs.symlinkSync(name === "node" ? process.execPath : path.trim(), `${bin}/${name}`);
  }
  const env = { PATH: bin, HOME: scratch(t), npm_config_update_notifier: "false" };
  fs.writeFileSync(`${cwd}/package.json`, "{}");
  execFileSync("npm", ["install", "--offline", "--no-audit", ...args], { cwd, env });

  const input = capture("d20-exec-interleaved.bin");
  for (const [type, load] of [
    ["commonjs", 'const { demuxStream } = require("unmux")'],
    ["module", 'import { demuxStream } from "unmux"'],
  ]) {
    const script = `${load}; demuxStream(process.stdin, process.stdout, process.stderr)`;
    const run = spawnSync("node", [`--input-type=${type}`, "-e", script], { cwd, env, input });
    assert.deepEqual(run.stderr, capture("d20-exec-interleaved.stderr"));
    assert.deepEqual(run.stdout, capture("d20-exec-interleaved.stdout"));
  }
  const installed = `${cwd}/node_modules/unmux`;
  const types = `${installed}/${require(`${installed}/package.json`).types}`;
  assert.ok(fs.existsSync(types));
  assert.match(fs.readFileSync(`${dirname(types)}/README.md`, "utf8"), /^# unmux for Node/);
  assert.ok(fs.existsSync(`${installed}/LICENSE`) && !fs.existsSync(`${installed}/kernel`));
}

test("the tarball installs with no compiler", (t) => installsAndDecodes(t, tarball));

test("it installs with --ignore-scripts", (t) => {
  installsAndDecodes(t, "--ignore-scripts", tarball);
});

// The repository is made from the working tree, so this also runs in a source tarball.
test("a git URL installs with no compiler", (t) => {
  const cwd = copyOf(
    t,
    "package.json",
    ".gitignore",
    ".gitattributes",
    "LICENSE",
    "programs",
    "kernel",
  );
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

test("it loads in 16 GB of address space", () => {
  execFileSync("sh", ["-c", `ulimit -v 16000000 && "$0" -e 'require("unmux")'`, process.execPath]);
});

const build = (cwd, action, env) =>
  spawnSync("sh", ["programs/node/wasm/build.sh", action], {
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
  });

test("the committed WebAssembly matches the source", (t) => {
  const { status, stdout, stderr } = build(".", "check");
  assert.equal(status, 0, stderr);
  if (stdout) t.diagnostic(stdout);
});

test("that check notices a change, under this compiler or another", (t) => {
  const cwd = copyOf(t, "programs/node", "kernel");
  const clang = process.env.CLANG ?? "clang";
  const modules = `${cwd}/programs/node/modules.js`;
  assert.equal(build(cwd, "make", { CLANG: `${clang} -fno-inline` }).status, 0);
  assert.match(build(cwd, "check").stderr, /not what its compiler makes/);

  fs.writeFileSync(modules, String(fs.readFileSync(modules)).replace("Compiler:", "Compiler: old"));
  assert.match(build(cwd, "check").stdout, /only its digest was checked/);
  for (const file of [modules, `${cwd}/kernel/unmux_queue.c`]) {
    const before = fs.readFileSync(file);
    fs.appendFileSync(file, "\n");
    const { status, stderr } = build(cwd, "check");
    assert.deepEqual([status, /does not match the source/.test(stderr)], [1, true]);
    fs.writeFileSync(file, before);
  }
});
