#include "number/denominator.hpp"

#include "support/catch.hpp"

namespace surely {
namespace {

TEST_CASE("a shared denominator gives fractions in lowest terms", "[number]") {
  const Integer dice = pow(Integer(6), std::uint64_t{90});
  for (const Integer& value : {Integer(1), dice, dice * 1009 * 1009, Integer(1013)}) {
    const Denominator denominator(value);
    for (const Integer& numerator :
         {Integer(0), Integer(-35), dice * dice * 5, dice + 1, Integer(1009 * 1013 * 24)})
      CHECK(denominator.under(numerator) == Rational(numerator, value));
  }
}

}  // namespace
}  // namespace surely
