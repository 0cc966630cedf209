language: c
# The rest is for OSS-Fuzz. Its other engines would not load the mutator that makes large streams.
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
  - undefined
  - memory
