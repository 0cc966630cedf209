// Usage: dockerode.js CONTAINER SETTINGS
// Runs a command through dockerode, with the package in docker-modem's place.
"use strict";
const Docker = require("dockerode");
const { demuxStream } = require("unmux");

async function main(name, settings) {
  const docker = new Docker({ socketPath: process.env.socket });
  const exec = await docker.getContainer(name).exec(JSON.parse(settings));
  docker.modem.demuxStream = demuxStream;
  docker.modem.demuxStream(await exec.start({ hijack: true }), process.stdout, process.stderr);
}

main(...process.argv.slice(2));
