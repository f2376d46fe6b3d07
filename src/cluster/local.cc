#include "cluster/local.h"

#include <algorithm>

#include "terse/base/bytes.h"

namespace terse::cluster {
namespace {

// Longer than a removal takes. If that fails, the node goes back to work.
constexpr Duration kRetirement = std::chrono::seconds(15);

}  // namespace

uint64_t NodeIdOf(std::string_view name) { return ByteReader(Digest(name)).Fixed64(); }

Local::Local(Options given_options, Host given_host, store::Store& given_store,
             Network& given_network, const Clock& given_clock, Entropy& entropy, Standing standing)
    : options(std::move(given_options)),
      self(*std::ranges::find(options.nodes, options.node, &Member::name)),
      host(std::move(given_host)),
      store(given_store),
      network(given_network),
      clock(given_clock),
      random(entropy),
      standing_(std::move(standing)),
      origin_(store.origin()) {}

void Local::Change(Plan plan, Done<Status> then) {
  using Changed = std::pair<Standing, store::Origin>;
  auto change =
      [this, plan = std::move(plan)](store::Transaction& transaction) mutable -> StatusOr<Changed> {
    TERSE_TRY(plan(transaction));
    return Changed(Standing::Read(transaction, options, host.fingerprint), store.origin());
  };
  Write(0, std::move(change), [this, then = std::move(then)](StatusOr<Changed> changed) mutable {
    if (changed.ok()) std::tie(standing_, origin_) = std::move(*changed);
    then(changed.status());
    if (changed.ok()) on_standing_();
  });
}

void Local::Refresh() {
  // A trim raises the floor, and adds no entry.
  const store::Head trimmed = store.Read(store::ReadTrimmed).value_or(store::Head());
  const bool stale = store.committed_index() != standing_.index ||
                     trimmed.index != standing_.trimmed || store.origin() != origin_ ||
                     standing_.awaits_adoption;
  if (!stale || !store.health().ok() || std::exchange(refreshing_, true)) return;
  Change([](store::Transaction& /*transaction*/) { return OkStatus(); },
         [this](const Status& /*stored*/) { refreshing_ = false; });
}

void Local::NoticeRollback() {
  ++rollbacks_;
  ++rollbacks_unsaved_;
  const auto distrust = [](store::Transaction& transaction) {
    Distrust(transaction);
    return OkStatus();
  };
  Change(distrust, [this](const Status& stored) {
    if (stored.ok()) {
      --rollbacks_unsaved_;
      return;
    }
    network.After(std::chrono::seconds(1), [this] {
      --rollbacks_unsaved_;
      NoticeRollback();
    });
  });
}

void Local::Retire() { retired_until_ = clock.Elapsed() + kRetirement; }

bool Local::removed() const {
  return !standing_.roster.Has(self) || clock.Elapsed() < retired_until_;
}

}  // namespace terse::cluster
