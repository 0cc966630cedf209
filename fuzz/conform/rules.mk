# Python loads this, so it does without the user's flags, which may ask for a sanitizer.
build/reference.so: fuzz/model/reference.c $(COMMON)
	$(CC) $(PROGRAM_FLAGS) -O2 -shared -fPIC -o $@ $<

build/unmux-conform: fuzz/conform/main.py | build/reference.so build/unmux-gen
	ln -sf ../$< $@

# The command reaches sh as it was typed, with its quotes and dollar signs.
unexport DECODER
.PHONY: conform
conform: export CONFORM_DECODER := $(value DECODER)
conform: all build/unmux-conform
	$(if $(value DECODER),,$(error name the decoder, as in `make conform DECODER=build/unmux`))
	@build/unmux-conform $(CONFORM_FLAGS) -- "$$CONFORM_DECODER"
