FROM gcr.io/oss-fuzz-base/base-builder:v1
RUN apt-get update && apt-get install -y make
COPY . $SRC/unmux
WORKDIR $SRC/unmux
COPY .clusterfuzzlite/build.sh $SRC/
