#!/bin/bash
# Feeds the sampler's random words to some of dieharder's tests. Build the program first.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
stream=$root/build/random_stream
"${CXX:-c++}" -std=c++20 -O2 -I"$root/lib" "$root/bench/sampler/random_stream.cpp" \
  "$root/build/lib/sample/libsurely_sample.a" -o "$stream"

# battery WORDS_PER_CHUNK TEST...
battery() {
  echo "A new chunk every $1 words"
  for test in "${@:2}"; do
    # shellcheck disable=SC2086 # a test is several arguments
    "$stream" "$1" | dieharder -g 200 -d $test | grep -E 'PASSED|WEAK|FAILED'
  done
}

# dieharder reads 32 bits at a time: a lag of 1 compares neighbouring generators, and of 63 one with itself.
battery 1048576 0 1 '2 -p 20' 3 4 8 9 10 11 12 13 15 16 100 101 '203 -n 1 -p 30' '203 -n 63 -t 100000 -p 30' \
  204 205 206 209
battery 256 0 3 8 15 100 101 '203 -n 511 -t 10000 -p 30'
