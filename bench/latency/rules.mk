build/latency: $(wildcard bench/latency/*.c bench/latency/drains/*.c) corpus/gen.c \
		build/libunmux.a $(COMMON)
	@echo "Building $@" && $(COMPILE) -pthread -luv -lm

LATENCY_BRIEF := $(if $(BRIEF),--milliseconds 20 --repeats 1)

latency: build/latency
	@build/latency --scenario backlog,attach,message --repeats 3 \
		--csv build/results/latency.csv $(LATENCY_BRIEF) $(LATENCY_FLAGS)
	@echo "Wrote build/results/latency.csv"

latency-sweep: build/latency
	@sh bench/latency/sweep.sh $(LATENCY_BRIEF) $(LATENCY_FLAGS)

# It needs root, so `make report` leaves it out. Its brief runs are full length, since a
# daemon comes in bursts.
DOCKER_BRIEF := --repeats 1 --drains greedy,timed
latency-docker: build/latency
	@sh bench/daemons/dockerd.sh --required sh bench/latency/docker.sh \
		$(if $(BRIEF),$(DOCKER_BRIEF)) $(LATENCY_FLAGS)
	@sh bench/report/machine.sh daemon >build/results/docker-machine.csv
