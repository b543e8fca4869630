#include "fit/many_fits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <exception>
#include <map>

#include "fit/loss_loop.h"
#include "fit/memory.h"
#include "support/machine.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// What became of each fit of a run.
class Outcomes {
 public:
  Outcomes(const FitNames& names, const FitRequest& request, const std::string& file)
      : fits_{names, std::vector<std::shared_ptr<const FitResults>>(names.size())},
        request_(request),
        file_(file),
        messages_(names.size()),
        faults_(names.size()),
        reasons_(names.size()) {}

  /// Runs some work for one fit, and keeps what it says or throws.
  void attempt(std::size_t fit, const std::function<void()>& work) {
    if (fits_.names.is_single()) return work();
    const Capture capture(messages_[fit]);
    try {
      work();
    } catch (const Error& fault) {
      faults_[fit] = std::current_exception();
      reasons_[fit] = fault.what();
    }
  }

  void keep(std::size_t fit, FitResults results) {
    results.messages.tell();
    results.messages = {};
    if (!request_.wants_paths) results.paths = {};
    faults_[fit] = nullptr;
    fits_.results[fit] = std::make_shared<FitResults>(std::move(results));
  }

  ManyFits finish() && {
    throw_if_fatal();
    tell_messages();
    return std::move(fits_);
  }

 private:
  /// sales.csv, store=7 and 26 more fits (store=8, store=9, …)
  [[nodiscard]] std::string some(const std::vector<std::size_t>& fits,
                                 bool are_equal = true) const {
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::string> names;
    for (std::size_t k = 1; k < std::min(fits.size(), kMostNamed); ++k)
      names.push_back(fits_.names.name(fits[k]));
    std::string first = fmt::format("{}, {}", file_, fits_.names.name(fits.front()));
    if (names.empty()) return first;
    return fmt::format("{} and{} {} ({}{})", first,
                       are_equal ? " likewise" : ", with other numbers,",
                       counted(fits.size() - 1, "more fit"), fmt::join(names, ", "),
                       fits.size() > kMostNamed ? ", …" : "");
  }

  /// A run goes on if some groups fail, but not if all do, or a target does.
  void throw_if_fatal() const {
    std::vector<std::size_t> failed;
    for (std::size_t fit = 0; fit < faults_.size(); ++fit) {
      if (faults_[fit]) failed.push_back(fit);
    }
    if (failed.empty()) return;
    if (failed.size() < faults_.size() && !fits_.names.group_columns.empty()) return;
    try {
      std::rethrow_exception(faults_[failed.front()]);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& fault) {
      throw Error(fmt::format("{}: {}", some(failed), fault.what()), fault.hint());
    }
  }

  /// Messages are alike if they differ in their numbers alone.
  void tell_messages() const {
    struct Alike {
      Severity severity;
      std::string first;
      std::vector<std::size_t> fits;
      bool are_equal = true;
    };
    std::vector<Alike> all;
    std::map<std::string, std::size_t> places;
    const auto add = [&](std::size_t fit, Severity severity, const std::string& text) {
      const auto [entry, is_new] = places.try_emplace(without_numbers(text), all.size());
      if (is_new) all.push_back({severity, text, {}});
      Alike& alike = all[entry->second];
      if (!alike.fits.empty() && alike.fits.back() == fit) return;
      alike.fits.push_back(fit);
      alike.are_equal = alike.are_equal && text == alike.first;
    };
    for (std::size_t fit = 0; fit < faults_.size(); ++fit) {
      if (faults_[fit]) add(fit, Severity::warning, "there is no fit: " + reasons_[fit]);
    }
    for (std::size_t fit = 0; fit < messages_.size(); ++fit) {
      if (faults_[fit]) continue;
      for (const auto& [severity, text] : messages_[fit].all()) add(fit, severity, text);
    }
    for (const Alike& one : all)
      (one.severity == Severity::warning ? warn : note)(
          fmt::format("{}: {}", some(one.fits, one.are_equal), one.first));
  }

  /// The words that have no digit, up to the first list of names.
  static std::string without_numbers(const std::string& text) {
    std::string words;
    for (std::string word : split_list(text.substr(0, text.find(": \"")), ' ')) {
      if (word.ends_with('s')) word.pop_back();
      if (word.starts_with('"') || word.find_first_of("0123456789") == std::string::npos)
        words += word;
    }
    return words;
  }

  ManyFits fits_;
  const FitRequest& request_;
  const std::string& file_;
  std::vector<Messages> messages_;
  std::vector<std::exception_ptr> faults_;
  std::vector<std::string> reasons_;  ///< What those say.
};

/// Groups that are fitted at once each take a fit's memory, so only as many run as there is room
/// for.
void for_each_group(std::size_t count, double bytes_each,
                    const std::function<void(std::size_t)>& visit) {
  if (count == 1) return visit(0);
  const Phase phase("fit the groups");
  Progress progress("groups", count);
  const double affordable =
      std::clamp<double>(memory_limit() / bytes_each, 1, tbb::this_task_arena::max_concurrency());
  tbb::task_arena(static_cast<int>(affordable)).execute([&] {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t group) {
      tbb::this_task_arena::isolate([&] { visit(group); });
      progress.advance();
    });
  });
}

/// The results of all fits are held until the last is done.
double require_room_for(std::size_t fits, const std::vector<Basis>& bases,
                        const FitRequest& request) {
  if (fits == 1) return 0;
  require_memory(static_cast<double>(fits) * bytes_of_results(bases, request),
                 "a run of " + counted(fits, "fit"), "use fewer groups, targets or terms");
  const auto width = static_cast<double>(bases.front().size() + 2);
  return bytes_to_fit(bases, request, kDefaultFolds * width,
                      request.search.cross_validate ? kDefaultFolds : 1);
}

}  // namespace

ModelSet ManyFits::models() const {
  ModelSet set{names, {}};
  set.models.reserve(results.size());
  for (const auto& one : results)
    set.models.emplace_back(one, one ? &one->fit.value().model : nullptr);
  return set;
}

ManyFits fit_each(const EachFit& rows, const FitRequest& request, const std::string& file) {
  Outcomes outcomes(rows.names(), request, file);
  const std::size_t targets = rows.names().targets.size();
  require_compatible(rows.bases().front(), request);
  for_each_group(rows.names().groups.size(),
                 require_room_for(rows.names().size(), rows.bases(), request),
                 [&](std::size_t group) {
                   std::optional<SharedSummaries> shared;
                   if (rows.targets_share_terms() && !request.loss->reweighs()) {
                     outcomes.attempt(group * targets, [&] {
                       rows.with_rows(group, {}, false, [&](const FitRows& all) {
                         shared = summarize_all_targets(all, request);
                       });
                     });
                   }
                   for (std::size_t target = 0; target < targets; ++target) {
                     outcomes.attempt(group * targets + target, [&] {
                       const bool is_shared = shared && shared->serve(target);
                       rows.with_rows(group, target, !is_shared, [&](FitRows own) {
                         if (is_shared)
                           std::tie(own.shared, own.target) = std::pair(&*shared, target);
                         outcomes.keep(group * targets + target, minimize_loss(own, request));
                       });
                     });
                   }
                 });
  return std::move(outcomes).finish();
}

ManyFits fit_each(ShardSet summaries, const FitRequest& request, const std::string& file) {
  Outcomes outcomes(summaries.names, request, file);
  const std::size_t count = summaries.shards.size();
  for_each_group(count, require_room_for(count, {summaries.shards.front().basis}, request),
                 [&](std::size_t fit) {
                   outcomes.attempt(fit, [&] {
                     outcomes.keep(fit, fit_shard(std::move(summaries.shards[fit]), file, request));
                   });
                 });
  return std::move(outcomes).finish();
}

}  // namespace basisfit
