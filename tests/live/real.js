// Scenarios on the private dockerd or podman that a script in bench/daemons has started.
"use strict";
const assert = require("node:assert/strict");
const { Scenario, scenarioOn } = require("./scenario.js");

assert.ok(process.env.DAEMON_PIDFILE, "run this through a script in bench/daemons");

class RealDaemon extends Scenario {
  socket = process.env.DOCKER_HOST.replace("unix://", "");
  env = { ...process.env, ...this.env };

  // Its stderr is not checked, since the client warns of whatever the host's kernel lacks.
  async docker(...words) {
    return (await this.spawn("docker", ...words).ends(0, /^/)).out;
  }

  async create(name, script, ...options) {
    const limits = ["--network=none", "--pids-limit=100", "--stop-signal=KILL"];
    const command = ["busybox-local", "sh", "-c", script];
    return (await this.docker("create", "--name", name, ...limits, ...options, ...command)).trim();
  }

  async start(name, script, ...options) {
    const id = await this.create(name, script, ...options);
    await this.docker("start", name);
    return id;
  }

  async run(name, script, ...options) {
    await this.start(name, script, ...options);
    await this.docker("wait", name);
  }

  // What `docker logs` gives, as `out` and `err`.
  logs(...words) {
    return this.spawn("docker", "logs", ...words).ends(0, /^/);
  }
}

module.exports = { scenario: scenarioOn(RealDaemon) };
