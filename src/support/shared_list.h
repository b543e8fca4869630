#pragma once

#include <memory>
#include <vector>

namespace basisfit {

/// A list that never changes, so that its copies share it.
template <class Item>
class SharedList {
 public:
  using value_type = Item;

  SharedList() = default;
  SharedList(std::vector<Item> items)  // NOLINT(google-explicit-constructor)
      : items_(std::make_shared<const std::vector<Item>>(std::move(items))) {}

  [[nodiscard]] const std::vector<Item>& all() const { return items_ ? *items_ : kNone; }

  [[nodiscard]] std::size_t size() const { return all().size(); }
  [[nodiscard]] bool empty() const { return all().empty(); }
  [[nodiscard]] auto begin() const { return all().begin(); }
  [[nodiscard]] auto end() const { return all().end(); }
  [[nodiscard]] const Item& front() const { return all().front(); }
  [[nodiscard]] const Item& operator[](std::size_t k) const { return (*items_)[k]; }

  bool operator==(const SharedList& other) const {
    return items_ == other.items_ || all() == other.all();
  }

 private:
  static inline const std::vector<Item> kNone;
  std::shared_ptr<const std::vector<Item>> items_;
};

}  // namespace basisfit
