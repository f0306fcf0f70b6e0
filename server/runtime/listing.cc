#include "server/runtime/listing.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "proto/rules.h"
#include "server/runtime/catalog.h"
#include "server/runtime/limits.h"
#include "server/runtime/runtime.h"

namespace engram {
namespace {

bool ByAnomaly(const v1::ListModelsRequest& request) {
  return request.order() == v1::LIST_ORDER_ANOMALY;
}

int PageSize(const v1::ListModelsRequest& request) {
  return request.page_size() <= 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
}

// Keeps the first models that are offered, in the list's order.
class Shortlist {
 public:
  struct Candidate {
    double score = 0;  // Zero in a list by name.
    SlotPointer slot;

    bool operator<(const Candidate& other) const {
      return score != other.score ? score > other.score : slot->name < other.slot->name;
    }
  };

  explicit Shortlist(size_t size) : size_(size) {}

  // False if the model is not among the first.
  bool Offer(Candidate candidate) {
    if (heap_.size() == size_) {
      if (!(candidate < heap_.front())) return false;
      std::pop_heap(heap_.begin(), heap_.end());
      heap_.pop_back();
    }
    heap_.push_back(std::move(candidate));
    std::push_heap(heap_.begin(), heap_.end());
    return true;
  }

  std::vector<Candidate> Sorted() && {
    std::sort_heap(heap_.begin(), heap_.end());
    return std::move(heap_);
  }

 private:
  size_t size_;
  std::vector<Candidate> heap_;
};

bool HasLabels(const Labels& labels, const v1::ListModelsRequest& request) {
  return std::all_of(request.labels().begin(), request.labels().end(), [&](const auto& wanted) {
    return std::ranges::any_of(labels, [&](const auto& label) {
      return label.first == wanted.first && label.second == wanted.second;
    });
  });
}

// Each of these two returns how many of the shard's models match, on all pages.

int64_t OfferNext(Shard& shard, const std::string& after, Shortlist& list) {
  const std::scoped_lock lock(shard.mutex);
  for (auto next = shard.slots.upper_bound(after); next != shard.slots.end(); ++next) {
    const std::scoped_lock slot_lock(next->second->mutex);
    if (next->second->exists() && !list.Offer({0, next->second})) break;
  }
  return shard.models;
}

int64_t OfferMatches(Shard& shard, const v1::ListModelsRequest& request, Micros now,
                     Shortlist& list) {
  int64_t matches = 0;
  for (const SlotPointer& slot : shard.AllSlots()) {
    if (!absl::StrContains(slot->name, request.name_contains())) continue;
    const std::scoped_lock lock(slot->mutex);
    if (!slot->exists() || !HasLabels(*slot->summary.labels, request)) continue;
    ++matches;
    if (ByAnomaly(request)) {
      list.Offer({slot->summary.PeakScore(now), slot});
    } else if (slot->name > request.page_token()) {
      list.Offer({0, slot});
    }
  }
  return matches;
}

// Sorts the models of `page`, and cuts them to the page size and to what fits in a reply. If the
// page already has a token, what comes after that is not known to be complete.
void CutPage(const v1::ListModelsRequest& request, v1::ListModelsResponse& page) {
  auto& models = *page.mutable_models();
  std::sort(models.pointer_begin(), models.pointer_end(), [&](const auto* a, const auto* b) {
    const bool by_score = ByAnomaly(request) && a->anomaly_score() != b->anomaly_score();
    return by_score ? a->anomaly_score() > b->anomaly_score() : a->name() < b->name();
  });
  int kept = 0;
  for (size_t bytes = 0; kept < std::min(models.size(), PageSize(request)); ++kept) {
    bytes += models[kept].ByteSizeLong();
    if (bytes > kMaxReplyResultBytes) break;
    if (!page.next_page_token().empty() && models[kept].name() > page.next_page_token()) break;
  }
  if (kept == models.size()) return;
  models.DeleteSubrange(kept, models.size() - kept);
  if (kept > 0 && !ByAnomaly(request)) page.set_next_page_token(models[kept - 1].name());
}

}  // namespace

absl::StatusOr<v1::ListModelsResponse> ListPage(const v1::ListModelsRequest& request,
                                                std::span<const std::shared_ptr<Shard>> shards,
                                                Micros now) {
  if (request.page_size() < 0) return absl::InvalidArgumentError("`page_size` cannot be negative");
  if (!v1::ListOrder_IsValid(request.order())) {
    return absl::InvalidArgumentError("`order` must be by name or by anomaly");
  }
  if (ByAnomaly(request) && !request.page_token().empty()) {
    return absl::InvalidArgumentError("a list by anomaly has one page; leave out `page_token`");
  }
  const bool plain =
      !ByAnomaly(request) && request.labels().empty() && request.name_contains().empty();
  v1::ListModelsResponse page;
  Shortlist list(PageSize(request) + 1);  // One more shows whether there is a next page.
  for (const std::shared_ptr<Shard>& shard : shards) {
    page.set_total_size(page.total_size() + (plain ? OfferNext(*shard, request.page_token(), list)
                                                   : OfferMatches(*shard, request, now, list)));
  }
  const std::vector<Shortlist::Candidate> first = std::move(list).Sorted();
  if (!ByAnomaly(request) && std::ssize(first) > PageSize(request)) {
    page.set_next_page_token(first[first.size() - 2].slot->name);
  }
  for (const auto& [score, slot] : first) {
    const std::scoped_lock lock(slot->mutex);
    if (!slot->exists()) continue;
    v1::Model& model = *page.add_models() = Describe(slot->name, slot->summary, now);
    model.mutable_stats()->clear_accuracy();
  }
  CutPage(request, page);
  return page;
}

v1::ListModelsResponse MergePages(const v1::ListModelsRequest& request,
                                  std::vector<v1::ListModelsResponse> pages) {
  v1::ListModelsResponse merged;
  for (v1::ListModelsResponse& page : pages) {
    merged.set_total_size(merged.total_size() + page.total_size());
    for (v1::Model& model : *page.mutable_models()) *merged.add_models() = std::move(model);
    const std::string& token = page.next_page_token();
    if (!token.empty() && (merged.next_page_token().empty() || token < merged.next_page_token())) {
      merged.set_next_page_token(token);
    }
  }
  CutPage(request, merged);
  return merged;
}

}  // namespace engram
