#include "solver/active_set/active_factor.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "linalg/triangle.h"
#include "solver/active_set/hat_trace.h"

namespace basisfit {
namespace {

/// Inner products give a row with an error of about 1e-16 times the square of the condition.
constexpr double kMostSquaredCondition = 1e9;
constexpr int kMostProjections = 8;

/// An element of the fixed irregular vector v whose ‖L⁻¹v‖ estimates the condition. It is in
/// proportion to √Hⱼⱼ.
double probe_element(const ActiveFactor::Entry& entry) {
  const auto term = static_cast<double>(entry.term);
  const double wave = std::sin(1 + term * term);
  return (wave + std::copysign(0.5, wave)) * std::sqrt(1 + entry.ridge);
}

}  // namespace

ActiveFactor::ActiveFactor(const UnitProblem& unit)
    : unit_(&unit), gram_(std::make_shared<Gram>(unit)) {}

arma::mat ActiveFactor::solve(arma::mat v, bool transposed) const {
  if (v.empty()) return v;
  const CBLAS_TRANSPOSE operation = transposed ? CblasTrans : CblasNoTrans;
  const arma::uword stride = lower_.n_rows;
  if (v.n_cols == 1) {
    cblas_dtrsv(CblasColMajor, CblasLower, operation, CblasNonUnit, size(), lower_.memptr(), stride,
                v.memptr(), 1);
    return v;
  }
  // For few columns, OpenBLAS spends most of a whole solve on copying L. It spares narrow panels.
  const arma::uword panel = transposed || v.n_cols > 32 ? size() : 16;
  for (arma::uword first = 0; first < size(); first += panel) {
    const arma::uword width = std::min(panel, size() - first);
    const double* corner = lower_.colptr(first) + first;
    double* solved = v.memptr() + first;
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, operation, CblasNonUnit, width, v.n_cols, 1,
                corner, stride, solved, size());
    if (first + width == size()) break;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, size() - first - width, v.n_cols, width,
                -1, corner + width, stride, solved, size(), 1, solved + width, size());
  }
  return v;
}

arma::vec ActiveFactor::transposed_times(const arma::vec& v) const {
  arma::vec product(size(), arma::fill::zeros);
  for (arma::uword i = 0; i < size(); ++i) {
    if (v[i] != 0)
      cblas_daxpy(i + 1, v[i], lower_.memptr() + i, lower_.n_rows, product.memptr(), 1);
  }
  return product;
}

arma::mat ActiveFactor::inverse_times(const arma::mat& v) const {
  return solve(solve(v, false), true);
}

void ActiveFactor::set_rhs(const arma::vec& h) { forward_rhs_ = solve(h, false); }

double ActiveFactor::condition() const {
  double largest = 1;
  for (const double element : condition_probe_) largest = std::max(largest, std::abs(element));
  return largest;
}

double ActiveFactor::hat_trace() const {
  return size() == 0 ? 0 : hat_trace_of(lower_.submat(0, 0, arma::size(size(), size())), ridges_);
}

void ActiveFactor::reserve(arma::uword count) {
  if (count <= lower_.n_rows) return;
  const arma::uword room = std::max(count > unit_->rows() ? count * 3 / 2 : 0, unit_->rows() + 1);
  enlarge(lower_, room, room);
}

void ActiveFactor::clear() {
  terms_.clear();
  ridges_.clear();
  forward_rhs_.reset();
  condition_probe_.reset();
  worst_condition_ = 0;
}

void ActiveFactor::append(std::span<const Entry> entries) {
  if (entries.empty()) return;
  entries = entries.subspan(append_by_products(entries));
  if (entries.empty()) return;
  const Projection projection = project(entries.front());
  if (projection.distance > projection.noise()) append_row(entries.front(), projection);
  // In halves, so that many doubtful columns do not each cost a pass over all the rest.
  entries = entries.subspan(1);
  append(entries.first(entries.size() / 2));
  append(entries.subspan(entries.size() / 2));
}

// A block step of Cholesky's method. It keeps the rows before the first doubtful one, and returns
// their number.
arma::uword ActiveFactor::append_by_products(std::span<const Entry> entries) {
  Terms added;
  for (const Entry& entry : entries) added.push_back(entry.term);
  gram_->include(added);
  const arma::mat rows = solve(gram_->block(terms_, added), false);
  arma::mat corner = gram_->block(added, added);
  arma::mat carried(added.size(), 2, arma::fill::none);
  for (arma::uword i = 0; i < added.size(); ++i) {
    corner.at(i, i) += entries[i].ridge;
    carried.at(i, 0) = entries[i].rhs;
    carried.at(i, 1) = probe_element(entries[i]);
  }
  if (size() > 0) {
    corner -= rows.t() * rows;
    carried -= rows.t() * arma::join_rows(forward_rhs_, condition_probe_);
  }
  const arma::uword factored = cholesky(corner, Half::lower);
  for (arma::uword j = 0; j < carried.n_cols; ++j) {
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, factored, corner.memptr(),
                corner.n_rows, carried.colptr(j), 1);
  }

  arma::uword kept = 0;
  for (double worst = condition(); kept < factored; ++kept) {
    const double growth = std::max(std::abs(carried.at(kept, 1)), 1 / corner.at(kept, kept));
    worst = std::max(worst, growth);
    if (!(growth * worst < kMostSquaredCondition)) break;
  }
  if (kept == 0) return 0;
  const arma::uword old = size();
  reserve(old + kept);
  if (old > 0) lower_.submat(old, 0, arma::size(kept, old)) = rows.head_cols(kept).t();
  lower_.submat(old, old, arma::size(kept, kept)) = corner.submat(0, 0, arma::size(kept, kept));
  forward_rhs_ = arma::join_cols(forward_rhs_, carried.col(0).head(kept));
  condition_probe_ = arma::join_cols(condition_probe_, carried.col(1).head(kept));
  for (const Entry& entry : entries.first(kept)) {
    terms_.push_back(entry.term);
    ridges_.push_back(entry.ridge);
  }
  return kept;
}

// Gram–Schmidt, repeated until what remains of the column is orthogonal to the others. Early z can
// be far too large, so the remainder is formed afresh each time.
ActiveFactor::Projection ActiveFactor::project(const Entry& entry) const {
  const arma::vec ridges(ridges_);
  const arma::vec column = unit_->columns({entry.term});
  Projection projection{arma::zeros(size()), arma::zeros(size())};
  arma::vec remainder = column;
  for (int round = 0; round < kMostProjections; ++round) {
    arma::vec overlap = -ridges % projection.z;
    for (arma::uword i = 0; i < size(); ++i) overlap[i] += unit_->dot(terms_[i], remainder);
    const arma::vec row = solve(overlap, false);
    projection.z += solve(row, true);
    remainder = column;
    for (arma::uword i = 0; i < size(); ++i) unit_->add(terms_[i], -projection.z[i], remainder);
    projection.distance = std::sqrt(arma::dot(remainder, remainder) + entry.ridge +
                                    arma::dot(ridges % projection.z, projection.z));
    if (length(row) <= std::max(1e-5 * projection.distance, 1e-2 * projection.noise())) break;
  }
  if (size() == 0) return projection;
  projection.row = projection.z;
  cblas_dtrmv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, size(), lower_.memptr(),
              lower_.n_rows, projection.row.memptr(), 1);
  return projection;
}

bool ActiveFactor::replace(arma::uword position, const Entry& entry) {
  const Entry former{terms_[position], ridges_[position], 0};
  remove(position);
  const arma::uword others = size();
  append({&entry, 1});
  if (size() > others) return true;
  append_row(former, project(former));
  return false;
}

void ActiveFactor::append_row(const Entry& entry, const Projection& projection) {
  const auto& [row, z, pivot] = projection;
  const arma::uword last = size();
  reserve(last + 1);
  worst_condition_ = std::max(worst_condition_, condition());
  for (arma::uword j = 0; j < last; ++j) lower_.at(last, j) = row[j];
  lower_.at(last, last) = pivot;
  forward_rhs_ =
      arma::join_cols(forward_rhs_, arma::vec{(entry.rhs - arma::dot(row, forward_rhs_)) / pivot});
  condition_probe_ =
      arma::join_cols(condition_probe_,
                      arma::vec{(probe_element(entry) - arma::dot(row, condition_probe_)) / pivot});
  terms_.push_back(entry.term);
  ridges_.push_back(entry.ridge);
}

// Without the row, each later one sticks out past the diagonal; rotations fold that back in.
void ActiveFactor::remove(arma::uword position) {
  const arma::uword last = size() - 1;
  const auto close_gap = [&](arma::uword column, arma::uword row) {
    double* gap = lower_.colptr(column) + row;
    std::memmove(gap, gap + 1, (last - row) * sizeof(double));
  };
  for (arma::uword j = 0; j <= position; ++j) close_gap(j, position);
  for (arma::uword j = position; j < last; ++j) {
    close_gap(j + 1, j);
    double* left = lower_.colptr(j) + j;
    double* right = lower_.colptr(j + 1) + j;
    const double pivot = std::hypot(*left, *right);
    const double cosine = *left / pivot;
    const double sine = *right / pivot;
    cblas_drot(last - j, left, 1, right, 1, cosine, sine);
    for (arma::vec* carried : {&forward_rhs_, &condition_probe_}) {
      cblas_drot(1, carried->memptr() + j, 1, carried->memptr() + j + 1, 1, cosine, sine);
    }
  }
  forward_rhs_.resize(last);
  condition_probe_.resize(last);
  terms_.erase(terms_.begin() + position);
  ridges_.erase(ridges_.begin() + position);
}

}  // namespace basisfit
