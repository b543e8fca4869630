#include "fit/many_fits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <map>

#include "fit/fit.h"
#include "fit/side_by_side.h"
#include "support/text.h"

namespace basisfit {
namespace {

/// What became of each fit of a run.
class Outcomes {
 public:
  Outcomes(const FitNames& names, const FitRequest& request, const std::string& file)
      : fits_{names, std::vector<std::shared_ptr<const Model>>(names.size()),
              std::vector<std::shared_ptr<const FitResults>>(names.size())},
        request_(request),
        file_(file),
        attempts_(names.size()) {}

  /// Runs some work for one fit, and keeps what it says or throws.
  void attempt(std::size_t fit, const std::function<void()>& work) {
    if (fits_.names.is_single()) return work();
    attempts_[fit].run(work);
  }

  void keep(std::size_t fit, FitResults results) {
    results.messages.tell();
    results.messages = {};
    if (!request_.wants_paths) results.paths = {};
    if (request_.wants_paths || request_.inference.wants_influence ||
        request_.inference.wants_held_out || request_.loss->reweighs()) {
      const auto& all = fits_.results[fit] = std::make_shared<FitResults>(std::move(results));
      if (all->fit) fits_.models[fit] = {all, &all->fit->model};
    } else {
      fits_.models[fit] = std::make_shared<Model>(std::move(results.fit->model));
    }
  }

  [[nodiscard]] ModelSet models() const { return {fits_.names, fits_.models}; }

  /// Gives some fits to a sink, and forgets them.
  Collect pass_on(std::size_t first, std::size_t end, const ModelSink& sink) {
    std::vector<const Model*> some(end - first);
    for (std::size_t fit = first; fit < end; ++fit) some[fit - first] = fits_.models[fit].get();
    Collect collect = sink.take(first, some);
    for (std::size_t fit = first; fit < end; ++fit) {
      fits_.models[fit] = nullptr;
      fits_.results[fit] = nullptr;
    }
    return collect;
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
                       are_equal ? " likewise" : ", with other numbers or names,",
                       counted(fits.size() - 1, "more fit"), fmt::join(names, ", "),
                       fits.size() > kMostNamed ? ", …" : "");
  }

  /// A run goes on if some groups fail, but not if all do, or a target does.
  void throw_if_fatal() const {
    std::vector<std::size_t> failed;
    for (std::size_t fit = 0; fit < attempts_.size(); ++fit) {
      if (attempts_[fit].fault) failed.push_back(fit);
    }
    if (failed.empty()) return;
    if (failed.size() < attempts_.size() && !fits_.names.group_columns.empty()) return;
    try {
      std::rethrow_exception(attempts_[failed.front()].fault);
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
    for (std::size_t fit = 0; fit < attempts_.size(); ++fit) {
      if (attempts_[fit].fault)
        add(fit, Severity::warning, "there is no fit: " + attempts_[fit].reason);
    }
    for (std::size_t fit = 0; fit < attempts_.size(); ++fit) {
      if (attempts_[fit].fault) continue;
      for (const auto& [severity, text] : attempts_[fit].messages.all()) add(fit, severity, text);
    }
    for (const Alike& one : all)
      (one.severity == Severity::warning ? warn : note)(fmt::format(
          "{}: {}", some(one.fits, one.are_equal),
          one.first.starts_with(file_ + ": ") ? one.first.substr(file_.size() + 2) : one.first));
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
  std::vector<Attempt> attempts_;
};

}  // namespace

ManyFits fit_each(const Views& views, const FitRequest& request, const std::string& file,
                  const StartSink& start_sink) {
  const std::vector<Basis>& bases = views.whole().bases;
  require_compatible(bases.front(), request);
  Outcomes outcomes(views.names(), request, file);
  const auto fit_lot = [&](std::size_t number) {
    const Views::Lot lot = views.lot(number);
    std::optional<SummarizedRows> shared;
    // A loss gives each target's rows other weights.
    Attempt sharing;  // If it fails, each target will say why.
    if (lot.fits > 1 && !request.loss->reweighs()) {
      sharing.run([&] {
        if (const auto all = views.of_all_targets(lot)) shared = summarize_view(*all, false);
      });
    }
    for (std::size_t one = lot.first_fit; one < lot.first_fit + lot.fits; ++one) {
      outcomes.attempt(one, [&] {
        const View view = views.of(lot, one, shared);
        if (view.shared) sharing.messages.tell();
        outcomes.keep(one, fit(view, request));
      });
    }
  };
  // Without groups a fit that fails ends the run, and nothing may have been written by then.
  constexpr std::size_t kLotsKept = 256;
  const bool may_pass_on = start_sink && !views.names().group_columns.empty();
  const std::size_t lots = views.lots(), kept = may_pass_on ? std::min(lots, kLotsKept) : lots;
  side_by_side(kept, "groups", bases.front(), fit_lot);
  if (kept == lots) return std::move(outcomes).finish();

  const auto first_fit = [&](std::size_t lot) { return views.lot(lot).first_fit; };
  const ModelSet so_far = outcomes.models();
  std::optional<ModelSink> sink;
  if (so_far.any_of([](const Model&) { return true; }))
    pour(so_far, first_fit(kept), sink.emplace(start_sink(so_far)));
  const std::size_t step = sink ? 1 + (models_at_once(so_far) - 1) / views.lot(0).fits : 1;
  side_by_side_in_order(
      kept, lots, step, "groups", bases.front(), [&](std::size_t first, std::size_t end) {
        for (std::size_t lot = first; lot < end; ++lot) fit_lot(lot);
        return sink ? outcomes.pass_on(first_fit(first), first_fit(end), *sink) : Collect();
      });
  return std::move(outcomes).finish();
}

ManyFits fit_each(ShardSet summaries, const FitRequest& request, const std::string& file) {
  const Basis basis = summaries.shards.front().basis;
  Outcomes outcomes(summaries.names, request, file);
  side_by_side(summaries.shards.size(), "groups", basis, [&](std::size_t number) {
    outcomes.attempt(number, [&] {
      outcomes.keep(number, search(std::move(summaries.shards[number]), file, request));
    });
  });
  return std::move(outcomes).finish();
}

}  // namespace basisfit
