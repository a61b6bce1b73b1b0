/// Finds the parts of a program that depend only on a deck or on a pool of dice, has their outcomes counted,
/// and puts one draw from those outcomes in their place.

#include <numeric>
#include <set>

#include "exact/reduce/count/table.hpp"
#include "exact/reduce/edit.hpp"
#include "exact/reduce/graph/dice.hpp"
#include "exact/reduce/leads.hpp"
#include "exact/reduce/rewriting.hpp"
#include "ir/builder.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::size_t fewest_sorted_dice = 3;
constexpr std::size_t fewest_compared_dice = 5;

class Tabulator {
 public:
  Tabulator(Rewriting& rewriting, ir::Block& block)
      : rewriting_(rewriting), program_(rewriting.query.program), block_(block) {}

  void run() {
    // A draw from a table may be one of a larger pool.
    for (Places leads = find_leads(program_, block_); !leads.empty() && follow(leads);)
      leads = find_leads(program_, block_);
    for (ir::Instruction& instruction : block_.instructions) {
      for (ir::Block& inner : instruction.blocks) Tabulator(rewriting_, inner).run();
    }
  }

 private:
  bool uses(Reduction reduction) const { return rewriting_.options.uses(reduction); }

  /// Whether it changed anything.
  bool follow(const Places& leads) {
    tried_.clear();
    const Outline& outline = outline_.emplace(program_, block_);
    find_closed();
    Places comparisons;
    for (const std::uint32_t place : leads) {
      if (!is_closed_[place] || changes_.removes(place)) continue;
      if (outline[place].is(Distribution::Permutation)) {
        replace_deck(place);
      } else if (!gathers(outline[place]) || !replace_gathered(place)) {
        comparisons.push_back(place);
      }
    }
    std::erase_if(comparisons, [&](std::uint32_t place) { return changes_.removes(place); });
    replace_dice(draws_under(comparisons), fewest_compared_dice, true);
    if (changes_.empty() && uses(Reduction::Pools)) replace_compound_dice(leads);
    if (changes_.empty()) return false;
    std::exchange(changes_, {}).apply(block_);
    return true;
  }

  /// Makes one die of each value that comes of several draws of its own, if the leads read several alike.
  void replace_compound_dice(const Places& leads) {
    const Outline& outline = *outline_;
    std::set<ir::Id> inputs;
    for (const std::uint32_t lead : leads) {
      for (const ir::Id input : outline.inputs(lead)) {
        const auto list = outline.definition(input);
        const auto members =
            list && outline[*list].is(Builtin::MakeList) ? outline.inputs(*list) : std::span(&input, 1);
        inputs.insert(members.begin(), members.end());
      }
    }
    std::map<std::u32string, std::vector<std::pair<ir::Id, Places>>> alike;
    for (const ir::Id input : inputs) {
      auto places = outline.private_ancestors(input);
      if (!places || !is_closed_[places->back()] || outline[places->back()].results.size() != 1) continue;
      rewriting_.budget.spend(200 * places->size());
      const auto is_die = [&](std::uint32_t place) { return holds(outline[place], ir::Op::Draw); };
      const auto is_other = [&](std::uint32_t place) {
        return outline[place].is(Distribution::Permutation) || holds(outline[place], ir::Op::Loop);
      };
      const Part part = outline.part(*places, {input});
      if (std::count_if(places->begin(), places->end(), is_die) > 1 &&
          std::none_of(places->begin(), places->end(), is_other))
        alike[fingerprint(program_, part)].emplace_back(input, std::move(*places));
    }
    for (const auto& [key, dice] : alike) {
      const auto is_taken = [&](const auto& die) { return is_changed(die.second); };
      if (dice.size() < fewest_sorted_dice || std::any_of(dice.begin(), dice.end(), is_taken)) continue;
      Budget budget = rewriting_.budget.share(0.002);
      const Part part = outline.part(dice[0].second, {dice[0].first});
      const Deal deal = deal_part(program_, part, 0, Detail::Distribution, rewriting_.options, budget);
      if (!deal.table) continue;
      for (const auto& [output, places] : dice) put_table(places, {output}, *deal.table);
    }
  }

  bool is_changed(const Places& places) const {
    return std::any_of(places.begin(), places.end(),
                       [&](std::uint32_t place) { return changes_.removes(place); });
  }

  /// Finds the instructions that do not observe, can be unfolded, and read only others of the kind.
  void find_closed() {
    const Outline& outline = *outline_;
    is_closed_.assign(outline.size(), false);
    is_all_closed_ = &block_ == &program_.body;
    decks_ = draws_ = 0;
    for (std::uint32_t place = 0; place < outline.size(); ++place) {
      const ir::Instruction& instruction = outline[place];
      const bool unfolds = can_unfold(program_, instruction);
      is_all_closed_ = is_all_closed_ && unfolds;
      decks_ += instruction.is(Distribution::Permutation) ? 1 : 0;
      draws_ += holds(instruction, ir::Op::Draw) ? 1 : 0;
      is_closed_[place] = unfolds && instruction.op != ir::Op::Fail && !holds(instruction, ir::Op::Observe) &&
                          reads_only(place, is_closed_);
    }
  }

  bool reads_only(std::uint32_t place, const std::vector<bool>& allowed) const {
    const auto inputs = outline_->inputs(place);
    return std::all_of(inputs.begin(), inputs.end(), [&](ir::Id input) {
      const auto source = outline_->definition(input);
      return source && allowed[*source];
    });
  }

  /// The ancestors that draw.
  Places draws_under(const Places& places) const {
    Places found = outline_->ancestors(places);
    std::erase_if(found, [&](std::uint32_t place) { return !holds((*outline_)[place], ir::Op::Draw); });
    return found;
  }

  /// These, and what is worked out from them alone.
  Places worked_out_from(const Places& draws) const {
    const Outline& outline = *outline_;
    std::vector<bool> is_in(outline.size());
    for (const std::uint32_t place : draws) is_in[place] = true;
    Places found;
    for (std::uint32_t place = draws.front(), last = draws.back(); place <= last; ++place) {
      is_in[place] = is_in[place] ||
                     (is_closed_[place] && reads_only(place, is_in) && !holds(outline[place], ir::Op::Draw));
      if (!is_in[place]) continue;
      found.push_back(place);
      last = std::max(last, outline.last_reader(place));
    }
    return found;
  }

  /// The closed instructions that depend on this one.
  Places descendants(std::uint32_t first) const {
    std::vector<bool> is_apart(outline_->size(), true);
    Places found;
    for (std::uint32_t place = first; place < is_apart.size(); ++place) {
      is_apart[place] = place != first && (!is_closed_[place] || reads_only(place, is_apart));
      if (!is_apart[place]) found.push_back(place);
    }
    return found;
  }

  /// If much is read of a large pool, it may be matched against another, and is best counted along with that.
  bool replace_gathered(std::uint32_t gathering) {
    const Places dice = draws_under({gathering});
    if (dice.size() >= fewest_compared_dice && !is_summed_up(outline_->part(worked_out_from(dice)))) {
      const Places joint = draws_under(descendants(gathering));
      if (joint != dice && replace_dice(joint, fewest_sorted_dice, false)) return true;
    }
    return replace_dice(dice, fewest_sorted_dice, false);
  }

  bool replace_dice(const Places& dice, std::size_t fewest, bool must_be_alike) {
    const Outline& outline = *outline_;
    rewriting_.budget.spend(100 * dice.size());
    const ir::Instruction* first = nullptr;
    std::size_t count = 0;
    const auto is_misfit = [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::Draw)
        return instruction.op == ir::Op::Loop && holds(instruction, ir::Op::Draw);
      if (count++ == 0) first = &instruction;
      return instruction.is(Distribution::Permutation) ||
             (must_be_alike &&
              (!instruction.is(first->distribution) || instruction.operands != first->operands));
    };
    const auto has_misfit = [&](std::uint32_t place) { return any_within(outline[place], is_misfit); };
    if (std::any_of(dice.begin(), dice.end(), has_misfit) || count < fewest) return false;
    return tried_.insert(dice).second && replace_pool(worked_out_from(dice));
  }

  /// Whether all that is read of the part is a number or two.
  bool is_summed_up(const Part& part) const {
    const auto is_number = [&](ir::Id output) {
      const ir::Instruction& maker = (*outline_)[*outline_->definition(output)];
      return maker.op == ir::Op::Apply &&
             (maker.builtin < Builtin::Select || maker.is(Builtin::Item) || maker.is(Builtin::Length));
    };
    return part.outputs.size() <= 2 && std::all_of(part.outputs.begin(), part.outputs.end(), is_number);
  }

  void replace_deck(std::uint32_t deck) {
    const Outline& outline = *outline_;
    const std::int64_t cards = program_.constant(outline[deck].operands[0])->small();
    const Places own = worked_out_from({deck});
    const bool is_hand = 2 * program_.constant(outline[deck].operands[1])->small() <= cards;
    const auto compares = [&](std::uint32_t place) { return compares_draws(program_, outline[place]); };
    const auto branches = [&](std::uint32_t place) { return !outline[place].blocks.empty(); };
    const bool may_be_pool = is_hand || std::any_of(own.begin(), own.end(), compares) ||
                             std::none_of(own.begin(), own.end(), branches);
    const auto is_bare = [&](std::uint32_t place) {
      return place == deck ||
             (outline[place].is(Builtin::Item) && outline[place].operands[0] == outline[deck].results[0]);
    };
    const bool is_read_bare = std::all_of(own.begin(), own.end(), is_bare);
    if (!is_read_bare && may_be_pool && replace_pool(own)) return;
    if (!uses(Reduction::Decks)) return;
    // Dice that steer the deal are rolled along with it.
    if (decks_ == 1 && changes_.empty() && (draws_ == 1 || !is_summed_up(outline.part(own)))) {
      if (is_all_closed_ && replace_everything(cards)) return;
      const Places joint = worked_out_from(draws_under(descendants(deck)));
      if (joint != own && replace_deal(joint, cards)) return;
    }
    if (!is_read_bare) replace_deal(own, cards);
  }

  /// False if a smaller part is worth trying.
  bool replace_deal(const Places& places, std::size_t cards) {
    const Part part = outline_->part(places);
    const auto [deal, is_new] = deals_.try_emplace(fingerprint(program_, part));
    if (is_new)
      deal->second =
          deal_part(program_, part, cards, Detail::Distribution, rewriting_.options, rewriting_.budget);
    if (deal->second.table) put_table(places, part.outputs, *deal->second.table);
    return deal->second.table || deal->second.is_too_large;
  }

  /// What must be kept of the first of these outputs, given what reads it.
  Detail detail_for(const ir::Ids& outputs) const {
    const ir::Query& query = rewriting_.query;
    const ir::Ids& asked = program_.body.yields;
    const bool is_mean = query.statistic == ir::Statistic::Mean;
    const bool is_variance = query.statistic == ir::Statistic::Covariance && asked[0] == asked[1];
    const bool is_only_asked = &block_ == &program_.body && !outputs.empty() && outputs[0] == asked[0] &&
                               !(query.grouped && asked.back() == asked[0]);
    if (!is_only_asked || !(is_mean || is_variance)) return Detail::Distribution;
    return is_mean ? Detail::Mean : Detail::Variance;
  }

  bool replace_pool(const Places& places) {
    if (is_changed(places)) return false;
    const Part part = outline_->part(places);
    const bool has_one_reader = part.outputs.size() == 1 && outline_->readers(part.outputs[0]) == 1;
    const Detail detail = has_one_reader ? detail_for(part.outputs) : Detail::Distribution;
    const auto [table, is_new] =
        pools_.try_emplace(fingerprint(program_, part) + static_cast<char32_t>(detail));
    if (is_new) table->second = count_pool(program_, part, detail, rewriting_.options, rewriting_.budget);
    if (table->second) put_table(places, part.outputs, *table->second);
    return table->second.has_value();
  }

  /// Puts in their place a draw of one of the outcomes, from which the outputs are set.
  void put_table(const Places& places, ir::Ids outputs, const Table& table) {
    if (table.columns.size() > outputs.size()) outputs.push_back(block_.yields[1] = program_.add_variable());
    ir::Block code;
    ir::Builder builder(program_, code, (*outline_)[places[0]].span);
    const ir::Id row =
        builder.draw(Distribution::Categorical, {builder.constant(Value::list(table.weights))});
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      builder.apply(Builtin::Item, {builder.constant(Value::list(table.columns[i])), row});
      code.instructions.back().results = {outputs[i]};
    }
    changes_.replace(places, places.front(), std::move(code));
    rewriting_.tell(table.sentence);
  }

  /// False if a smaller part is worth trying.
  bool replace_everything(std::size_t cards) {
    Places all(outline_->size());
    std::iota(all.begin(), all.end(), 0);
    const Detail detail = detail_for(block_.yields);
    ir::Ids outputs = block_.yields;
    if (detail == Detail::Variance) outputs.erase(outputs.begin() + 1);
    const Deal deal = deal_part(program_, outline_->part(all, outputs), cards, detail, rewriting_.options,
                                rewriting_.budget);
    if (deal.mistake) throw ModelError(deal.mistake->message, deal.mistake->span);
    if (!deal.table) return deal.is_too_large;
    const auto observes = [](const ir::Instruction& instruction) {
      return holds(instruction, ir::Op::Observe);
    };
    const bool has_evidence = std::any_of(block_.instructions.begin(), block_.instructions.end(), observes);
    for (ir::Id& output : outputs) output = program_.add_variable();
    block_.yields = outputs;
    if (detail == Detail::Variance) block_.yields.insert(block_.yields.begin(), outputs[0]);
    put_table(all, outputs, *deal.table);
    if (has_evidence) {
      ir::Builder builder(program_, changes_.code_at(0), deal.table->observation);
      builder.observe(builder.draw(Distribution::Flip, {builder.constant(Value::number(deal.table->kept))}));
    }
    return true;
  }

  Rewriting& rewriting_;
  ir::Program& program_;
  ir::Block& block_;
  std::optional<Outline> outline_;
  /// By place.
  std::vector<bool> is_closed_;
  /// Whether the block is the whole program, and all of it can be unfolded.
  bool is_all_closed_ = false;

  /// How many instructions shuffle, and how many draw at all.
  int decks_ = 0;
  int draws_ = 0;
  std::set<Places> tried_;
  /// By fingerprint.
  std::unordered_map<std::u32string, std::optional<Table>> pools_;
  std::unordered_map<std::u32string, Deal> deals_;
  Changes changes_;
};

}  // namespace

void tabulate_decks_and_pools(Rewriting& rewriting) {
  Tabulator(rewriting, rewriting.query.program.body).run();
}

}  // namespace surely::exact::reduce
