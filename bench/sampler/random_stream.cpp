/// Writes the sampler's random words to standard output, for a battery of tests: see docs/random-streams.md.
/// `random_stream WORDS` starts the streams of the next chunk after every WORDS words.

#include <cstdio>
#include <string>

#include "sample/random.hpp"

int main(int argc, char** argv) {
  using namespace surely::sample;
  const std::uint64_t chunk_words = argc > 1 ? std::stoull(argv[1]) : 1 << 20;
  alignas(64) std::array<std::uint64_t, 256> words;
  for (std::uint64_t chunk = 0;; ++chunk) {
    Random random({1, 0, chunk});
    for (std::uint64_t written = 0; written < chunk_words; written += words.size()) {
      default_kernels().random_words(random.generators(), words.data(), words.size());
      if (std::fwrite(words.data(), sizeof words, 1, stdout) != 1) return 0;
    }
  }
}
