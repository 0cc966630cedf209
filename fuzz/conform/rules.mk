CONFORM := $(wildcard fuzz/conform/*.c) corpus/gen.c fuzz/model/reference.c

build/unmux-conform: $(CONFORM) $(COMMON)
	$(COMPILE)

# The command reaches sh as it was typed, with its quotes and dollar signs.
unexport DECODER
.PHONY: conform
conform: export CONFORM_DECODER := $(value DECODER)
conform: all build/unmux-conform
	$(if $(value DECODER),,$(error name the decoder, as in `make conform DECODER=build/unmux`))
	@build/unmux-conform $(CONFORM_FLAGS) -- "$$CONFORM_DECODER"
