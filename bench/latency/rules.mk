build/latency-run: $(wildcard bench/latency/*.c bench/latency/strategies/*.c) corpus/gen.c \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -pthread -luv -lm

build/latency: build/latency-run
	@ln -sf ../bench/latency/main.py $@

LATENCY_BRIEF := $(if $(BRIEF),--milliseconds 20 --repeats 1)

latency: build/latency
	@$(PYTHON) -B bench/latency/compare.py $(LATENCY_BRIEF) $(LATENCY_FLAGS)

latency-sweep: build/latency
	@$(PYTHON) -B bench/latency/sweep.py $(LATENCY_BRIEF) $(LATENCY_FLAGS)

latency-targets: build/latency
	@$(PYTHON) -B bench/latency/targets.py $(LATENCY_BRIEF) $(LATENCY_FLAGS)

# It needs root, so `make report` leaves it out. Its brief runs are full length, since a daemon
# sends in bursts. The machine's description is written last, and marks the results as whole.
DOCKER_BRIEF := --repeats 1 --drains greedy,timed
latency-docker: build/latency
	@rm -f build/results/docker-machine.csv
	@sh bench/daemons/dockerd.sh --required $(PYTHON) -B bench/latency/real_daemon.py \
		$(if $(BRIEF),$(DOCKER_BRIEF)) $(LATENCY_FLAGS)
	@sh bench/report/machine.sh daemon >build/results/docker-machine.csv
