#include "value/operand_use.hpp"

namespace surely {

Use use_of(Builtin builtin, std::size_t operand, const Value& first) {
  using enum Builtin;
  switch (builtin) {
    case MakeTuple:
    case MakeList: return Use::Stores;
    case MakeDict: return operand % 2 == 1 ? Use::Stores : Use::Reads;
    case Select: return operand > 0 ? Use::Stores : Use::Reads;
    case Add:
    case Multiply: return first.is(Kind::Counter) ? Use::Reads : Use::Rearranges;
    case BitOr:
    case Update: return first.is(Kind::Dict) ? Use::Rearranges : Use::Reads;
    case Extend:
    case Zip:
    case Product: return Use::Rearranges;
    case Append: return operand == 0 ? Use::Rearranges : Use::Stores;
    case SetItem:
    case Insert:
    case Get: return operand == 0 ? Use::Rearranges : operand == 1 ? Use::Reads : Use::Stores;
    case Contains:
      return operand == 0 && (first.is(Kind::Dict) || first.is(Kind::Counter)) ? Use::Rearranges : Use::Reads;
    case Truth:
    case IsNone:
    case ToTuple:
    case ToList:
    case Copy:
    case Length:
    case Item:
    case Slice:
    case Unpack:
    case Gather:
    case Reversed:
    case SortedBy:
    case Permutations:
    case Combinations:
    case Keys:
    case Values:
    case Items:
    case Pop: return operand == 0 ? Use::Rearranges : Use::Reads;
    default: return Use::Reads;
  }
}

}  // namespace surely
