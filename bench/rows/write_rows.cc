#include "rows/lab.h"
#include "rows/rounds.h"
#include "rows/rows.h"

namespace terse::bench {
namespace {

// Servers that each start from the same links, and their writers.
class Writers {
 public:
  explicit Writers(Lab& lab) : lab_(lab) {}

  Status AddTerse(Shape shape, size_t links_per_request) {
    TERSE_ASSIGN(auto server, lab_.NewTerse("Terse"));
    auto traffic = Creates(server->api(), {.links_per_request = links_per_request});
    auto load = std::make_unique<HttpLoad>(server->port(), std::move(traffic), shape);
    Add(std::move(server), std::move(load));
    return OkStatus();
  }

  Status AddPostgres(size_t connections, size_t rows) {
    TERSE_ASSIGN(const auto links, lab_.Links());
    TERSE_ASSIGN(auto server, lab_.NewPostgres(StrFormat("PostgreSQL, %d-row inserts", rows)));
    TERSE_ASSIGN(auto load, Inserts(*server, links, connections, rows));
    Add(std::move(server), std::move(load));
    return OkStatus();
  }

  // The cost of a link to each, in the order added.
  StatusOr<std::vector<Series>> Compare() {
    return CompareTotalCosts(lab_.options().rounds, lab_.write_turn(), contenders_);
  }

 private:
  void Add(std::unique_ptr<Server> server, std::unique_ptr<Load> load) {
    contenders_.push_back({server.get(), std::move(load)});
    servers_.push_back(std::move(server));
  }

  Lab& lab_;
  std::vector<std::unique_ptr<Server>> servers_;
  std::vector<Contender> contenders_;
};

}  // namespace

StatusOr<Lines> MeasureCreates(Lab& lab) {
  Writers writers(lab);
  TERSE_TRY(writers.AddTerse({.pause = kWritePause}, 1));
  TERSE_TRY(writers.AddPostgres(kConnections, 1));
  TERSE_ASSIGN(const auto costs, writers.Compare());
  const std::string work = StrFormat("Durable creates, %d connections", kConnections);
  return Lines{{work, kCpuMicros, costs[0], costs[1], AtLeast(2.5)}};
}

StatusOr<Lines> MeasureBatches(Lab& lab) {
  Writers writers(lab);
  TERSE_TRY(writers.AddTerse(kBatchShape, kBatchLinks));
  TERSE_TRY(writers.AddPostgres(kConnections, 1));
  TERSE_TRY(writers.AddPostgres(kBatchShape.connections, kBatchLinks));
  TERSE_ASSIGN(const auto costs, writers.Compare());
  const std::string work = StrFormat("Durable creates in batches of %d", kBatchLinks);
  return Lines{{work, kCpuMicros, costs[0], costs[1], AtLeast(4)},
               {work, kCpuMicros, costs[0], costs[2], {}}};
}

}  // namespace terse::bench
