#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace basisfit {

/// A list whose items are made when they are first asked for, by any thread. Copies share them.
template <class Item>
class OnDemand {
 public:
  using Owner = std::shared_ptr<const Item>;

  OnDemand() : OnDemand(std::vector<Owner>()) {}

  /// `make` may return null. Two threads may both make an item, and one of them is kept.
  OnDemand(std::size_t count, std::function<Owner(std::size_t)> make)
      : state_(std::make_shared<State>(std::move(make), std::vector<Owner>(count))) {}

  /// Of items that are there already.
  OnDemand(std::vector<Owner> items)  // NOLINT(google-explicit-constructor)
      : state_(std::make_shared<State>(nullptr, std::move(items))) {}

  [[nodiscard]] std::size_t size() const { return state_->owners.size(); }

  [[nodiscard]] const Item* operator[](std::size_t k) const {
    if (!state_->make) return state_->owners[k].get();
    const Item* known = state_->made[k];
    if (known != nullptr) return known;
    Owner item = state_->make(k);
    if (!item || !state_->made[k].compare_exchange_strong(known, item.get())) return known;
    return (state_->owners[k] = std::move(item)).get();
  }

 private:
  struct State {
    State(std::function<Owner(std::size_t)> its_make, std::vector<Owner> items)
        : make(std::move(its_make)), owners(std::move(items)), made(make ? owners.size() : 0) {}

    std::function<Owner(std::size_t)> make;
    std::vector<Owner> owners;
    std::vector<std::atomic<const Item*>> made;
  };
  std::shared_ptr<State> state_;
};

}  // namespace basisfit
