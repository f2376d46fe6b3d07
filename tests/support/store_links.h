// The links module on a StoreRig, wired as a node wires it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/store_rig.h"
#include "terse/links/link_service.h"
#include "terse/links/resolver.h"

namespace terse::testing {

// Short links are at https://s.example. To change the options, do so and Restart.
class LinkRig {
 public:
  static constexpr HashKey kSlotKey = {1, 2, 3};

  LinkRig();
  ~LinkRig() { Close(); }

  links::LinkService& service() { return parts_->service; }
  links::HotMap& hot_map() { return parts_->hot_map; }
  links::Resolver& resolver() { return parts_->resolver; }
  WorkerPool& readers() { return parts_->readers; }

  Status Open();
  void Close();
  // Afterwards everything is in table files, and every cache is cold.
  void Restart();

  // With no alias, the link gets a generated code.
  static links::NewLink To(std::string url, std::optional<std::string> alias = std::nullopt);
  Pending<StatusOr<links::Outcomes>> StartCreate(links::CreateRequest request);
  // Each must succeed.
  std::vector<links::Link> CreateAll(const std::vector<links::NewLink>& links);
  StatusOr<links::Link> Create(links::NewLink link, store::Ack ack = store::Ack::kDisk);
  StatusOr<links::Link> Edit(std::string name, links::ContentPatch patch);
  StatusOr<links::Link> Repoint(std::string name, std::string url);
  Status Delete(std::string name);

  // The location that a redirect would give; empty if there is none.
  std::string Visit(std::string_view name);
  Pending<StatusOr<std::string>> StartLoad(std::string_view name);
  // Every page, newest first.
  std::vector<links::Link> List(const std::optional<std::string>& tag = std::nullopt,
                                size_t page_size = 50);

  StoreRig storage;
  links::Options options;
  uint64_t hot_map_bytes = kMiB;

 private:
  struct Parts {
    explicit Parts(LinkRig& rig);

    links::HotMap hot_map;
    links::LinkService service;
    WorkerPool readers;
    links::Resolver resolver;
  };

  std::unique_ptr<Parts> parts_;
};

}  // namespace terse::testing
