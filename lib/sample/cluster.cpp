#include "sample/cluster.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "sample/chunks.hpp"

namespace surely::sample {
namespace {

/// Chunks for each process in a round: a fraction of a second.
constexpr std::uint64_t round_share = 256;

using Tallies = std::map<std::uint64_t, Tally>;

/// Messages are raw bytes, since the processes are copies of one program.
class MessageWriter {
 public:
  template <class Plain>
  void put(const Plain& plain) {
    bytes.append(reinterpret_cast<const char*>(&plain), sizeof plain);
  }
  template <class Sequence>
  void put_all(const Sequence& sequence) {
    put(sequence.size());
    for (const auto& element : sequence) put(element);
  }
  /// Throws GaveUp for a kind of value that is not sent.
  void put(const Value& value) {
    put(value.kind());
    switch (value.kind()) {
      case Kind::None: return;
      case Kind::Bool: return put(value.small());
      case Kind::Real: return put(value.to_double());
      case Kind::Int:
      case Kind::Fraction:
        put_all(value.to_rational().numerator().to_string());
        return put_all(value.to_rational().denominator().to_string());
      case Kind::Str: return put_all(value.text());
      case Kind::Tuple:
      case Kind::List:
      case Kind::Set: return put_all(value.items());
      default: throw GaveUp{};
    }
  }
  void put(const Tally& tally) {
    put(tally.totals);
    put_all(tally.keys);
    put_all(tally.masses);
    put_all(tally.moments);
  }

  std::string bytes;
};

class MessageReader {
 public:
  explicit MessageReader(std::string_view bytes) : rest_(bytes) {}

  bool is_done() const { return rest_.empty(); }
  template <class T>
  T get() {
    if constexpr (std::is_same_v<T, Value>) {
      return get_value();
    } else {
      T plain;
      std::memcpy(&plain, rest_.data(), sizeof plain);
      rest_.remove_prefix(sizeof plain);
      return plain;
    }
  }
  Tally get_tally() {
    Tally tally;
    tally.totals = get<Tally::Totals>();
    tally.keys = get_all<std::vector<Value>>();
    tally.masses = get_all<std::vector<Mass>>();
    tally.moments = get_all<std::vector<Moments>>();
    return tally;
  }

 private:
  template <class Sequence>
  Sequence get_all() {
    Sequence sequence;
    sequence.resize(get<std::size_t>());
    for (auto& element : sequence) element = get<typename Sequence::value_type>();
    return sequence;
  }

  Value get_value() {
    switch (get<Kind>()) {
      case Kind::None: return {};
      case Kind::Bool: return Value::boolean(get<std::int64_t>() != 0);
      case Kind::Real: return Value::real(get<double>());
      case Kind::Str: return Value::str(get_all<std::string>());
      case Kind::Tuple: return Value::tuple(get_all<std::vector<Value>>());
      case Kind::List: return Value::list(get_all<std::vector<Value>>());
      case Kind::Set: return Value::set(get_all<std::vector<Value>>());
      default: break;
    }
    const Rational numerator = Rational::parse(get_all<std::string>()).value();
    return Value::number(numerator / Rational::parse(get_all<std::string>()).value());
  }

  std::string_view rest_;
};

/// This process's share of the chunks from `first` to `end`, up to the first that throws.
std::string own_share(std::uint64_t first, std::uint64_t end, const Options& options,
                      const std::function<Tallier()>& make_tallier) {
  const Cluster& cluster = *options.cluster;
  const std::uint64_t start = first + cluster.rank;
  std::string message;
  try {
    run_chunks(start < end ? (end - start - 1) / cluster.size + 1 : 0, options.threads, [&]() -> Worker {
      return [&, tallier = make_tallier()](std::uint64_t turn) -> Merge {
        MessageWriter writer;
        writer.put(start + turn * cluster.size);
        writer.put(tallier(start + turn * cluster.size));
        return [&message, bytes = std::move(writer.bytes)] { return !message.append(bytes).empty(); };
      };
    });
  } catch (...) {
    return message;
  }
  return message;
}

Tallies share_round(std::uint64_t first, std::uint64_t end, const Options& options,
                    const std::function<Tallier()>& make_tallier) {
  // Tells this round's messages from those of a process that has gone on to another query.
  MessageWriter heading;
  heading.put(StreamKey{options.seed, options.stream, first});
  Tallies tallies;
  for (const std::string& message :
       options.cluster->exchange(heading.bytes + own_share(first, end, options, make_tallier))) {
    if (!message.starts_with(heading.bytes)) continue;
    for (MessageReader reader(std::string_view(message).substr(heading.bytes.size())); !reader.is_done();) {
      const auto chunk = reader.get<std::uint64_t>();
      tallies[chunk] = reader.get_tally();
    }
  }
  return tallies;
}

}  // namespace

void tally_chunks(std::uint64_t count, const Options& options, const std::function<Tallier()>& make_tallier,
                  const std::function<bool(const Tally&)>& merge) {
  const bool is_shared = options.cluster != nullptr;
  const std::uint64_t round = is_shared ? round_share * options.cluster->size : count;
  bool goes_on = true;
  for (std::uint64_t first = 0; goes_on && first < count; first += round) {
    const std::uint64_t end = std::min(first + round, count);
    const Tallies received = is_shared ? share_round(first, end, options, make_tallier) : Tallies();
    run_chunks(end - first, options.threads, [&]() -> Worker {
      return [&, tallier = make_tallier()](std::uint64_t turn) -> Merge {
        const auto found = received.find(first + turn);
        return [&, tally = found != received.end() ? found->second : tallier(first + turn)] {
          return goes_on = merge(tally);
        };
      };
    });
  }
}

}  // namespace surely::sample
