# `make deps GOAL...`. The goals run in a second make, so none starts early under -j.
GOALS := $(filter-out deps,$(MAKECMDGOALS))

.PHONY: deps $(GOALS)
deps:
	@CC='$(CC)' sh .make/packages.sh install $(or $(GOALS),all)
	$(if $(GOALS),@$(MAKE) --no-print-directory $(GOALS))

$(GOALS): deps
	@:
