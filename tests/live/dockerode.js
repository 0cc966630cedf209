// Usage: dockerode.js logs|exec CONTAINER [COMMAND...]
// The package in docker-modem's place, called as dockerode's users call it.
"use strict";
const Docker = require("dockerode");
const { demuxStream } = require("unmux");

async function main(kind, name, ...Cmd) {
  const docker = new Docker({ socketPath: process.env.DOCKER_HOST.replace("unix://", "") });
  const container = docker.getContainer(name);
  docker.modem.demuxStream = demuxStream;
  const exec =
    kind === "exec" && (await container.exec({ Cmd, AttachStdout: true, AttachStderr: true }));
  const stream = await (exec
    ? exec.start({ hijack: true })
    : container.logs({ follow: true, stdout: true, stderr: true }));
  docker.modem.demuxStream(stream, process.stdout, process.stderr);
}

main(...process.argv.slice(2));
