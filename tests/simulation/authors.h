// The clients that create, edit and delete links, and note what they are told.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "simulation/history.h"
#include "simulation/node.h"

namespace terse::simulation {

links::NewLink NewLinkNamed(std::optional<std::string> alias, const std::string& title);

// Each method makes one request of a region that is serving.
class Authors {
 public:
  Authors(World& world, Fleet& fleet, History& history);

  void Create(Node& node);
  // Repeats an earlier request that had an Idempotency-Key.
  void Retry(Node& node);
  void Edit(Node& node);
  void Delete(Node& node);
  // Of an edge.
  void Forward(Node& edge);

  // Every alias that was asked for, folded.
  const std::set<std::string>& aliases() const { return aliases_; }

 private:
  using Answer = cluster::Done<const links::Outcomes&>;

  struct Retriable {
    links::CreateRequest request;
    links::Outcomes outcomes;
    Place place;
    store::Frontier frontier;  // Of its node, once it was answered.
  };

  links::CreateRequest DrawRequest();
  std::string DrawAlias();
  std::optional<links::Link> DrawLink(Node& node);
  void Send(Node& node, links::CreateRequest request, Answer answer);
  void NoteCreated(Node& node, const StatusOr<links::Created>& outcome, store::Ack ack);
  void Note(Node& node, Write write, store::Ack ack);
  void CountContest(Node& node, const links::CreateRequest& request);
  store::Ack DrawAck() { return static_cast<store::Ack>(world_.dice.Below(3)); }

  World& world_;
  Fleet& fleet_;
  History& history_;
  uint64_t titles_ = 0;
  std::set<std::string> aliases_;
  std::deque<Retriable> retriable_;
};

}  // namespace terse::simulation
