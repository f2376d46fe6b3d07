#include "support/cluster_node.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace terse::testing {
namespace {

namespace fs = std::filesystem;

constexpr absl::string_view kNodeSettings = R"(data_dir = "data"
[http]
listen = "%s"
public_url = "https://s.example"
threads = 2
[hot_map]
size = "1MiB"
[store]
log_retention = "%s"
ack = "%s"
)";

constexpr absl::string_view kClusterSettings = R"([cluster]
node = "%s"
listen = "%s"
secret_file = "secret"
log_limit = "%s"
)";

std::string Listing(const ClusterNode::Peer& peer) {
  return StrFormat("[[cluster.nodes]]\nname = \"%s\"\naddress = \"%s\"\n%s", peer.name,
                   peer.address.ToString(), peer.slot ? StrFormat("slot = %d\n", *peer.slot) : "");
}

// Leaves out the socket of a server that was killed.
void CopyDirectory(const fs::path& from, const fs::path& to) {
  fs::create_directory(to, from);
  for (const auto& entry : fs::recursive_directory_iterator(from)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_directory()) fs::create_directory(copy);
    if (entry.is_regular_file()) fs::copy_file(entry, copy);
  }
}

}  // namespace

ClusterNode::ClusterNode(Settings settings) : settings_(std::move(settings)) { UseKey(""); }

void ClusterNode::Start() {
  process_ = std::make_unique<Process>(Words{TERSE_BINARY, "serve", "--config", WriteConfig()});
  process_->AwaitLog("is listening on ");
}

void ClusterNode::StartHere(const Clock& clock) {
  node::ConfigSources sources;
  sources.file = WriteConfig();
  in_process_ = node::Node::Start(node::LoadConfig(sources).value(), clock, entropy_).value();
}

Finished ClusterNode::FailToStart() { return RunTerse({"serve", "--config", WriteConfig()}); }

void ClusterNode::Stop() {
  in_process_.reset();
  if (!process_) return;
  process_->Signal(SIGCONT);
  process_->Signal(SIGTERM);
  const Finished run = std::exchange(process_, nullptr)->Wait();
  earlier_logs_ += run.err;
  if (run.exit_code != 0) {
    throw std::runtime_error(StrFormat("%s ended with %d: %s", name(), run.exit_code, run.err));
  }
}

void ClusterNode::Restart() {
  Stop();
  Start();
}

void ClusterNode::Kill() {
  if (!process_->Running()) throw std::runtime_error(StrFormat("%s has died: %s", name(), Log()));
  earlier_logs_ = Log();
  process_.reset();
}

std::string ClusterNode::Log() const { return earlier_logs_ + (process_ ? process_->Log() : ""); }

void ClusterNode::Wipe() const { fs::remove_all(data_dir()); }

void ClusterNode::CopyDataTo(const std::string& path) const { CopyDirectory(data_dir(), path); }

void ClusterNode::RestoreFrom(const std::string& path) const {
  Wipe();
  CopyDirectory(path, data_dir());
}

Finished ClusterNode::Run(Words arguments) const {
  arguments.insert(arguments.end(), {"--config", directory_ / "terse.toml"});
  return RunTerse(std::move(arguments));
}

std::string ClusterNode::About(const ClusterNode& peer, const std::string& member) const {
  const Reply report = Report();
  for (int i = 0;; ++i) {
    const std::string name = report.at(StrFormat("/peers/%d/name", i));
    if (name == peer.name() || name == "(absent)") {
      return report.at(StrFormat("/peers/%d/%s", i, member));
    }
  }
}

std::string ClusterNode::Destination(const std::string& code) const {
  const Reply reply = Visit("/" + code);
  return reply.status == 302 ? reply.header("Location") : std::to_string(reply.status);
}

boost::json::array ClusterNode::Links() const {
  boost::json::array links;
  for (std::string cursor; cursor != "null";) {
    const Reply reply = Call({"GET", StrFormat("/api/v1/links?limit=1000&cursor=%s", cursor)});
    if (reply.status != 200) throw std::runtime_error("cannot list the links: " + reply.body);
    const boost::json::value page = reply.json();
    for (const auto& link : page.at("items").as_array()) links.push_back(link);
    const auto* next = page.at("next_cursor").if_string();
    cursor = next != nullptr ? next->c_str() : "null";
  }
  return links;
}

std::string ClusterNode::WriteConfig() const {
  std::ofstream secrets(directory_ / "secret");
  fs::permissions(directory_ / "secret", fs::perms::owner_read | fs::perms::owner_write);
  for (const std::string& secret : settings_.secrets) secrets << secret << '\n';

  const std::string path = directory_ / "terse.toml";
  std::ofstream config(path);
  config << StrFormat(kNodeSettings, http_port_.address().ToString(), settings_.log_retention,
                      settings_.ack);
  if (!settings_.clustered) return path;
  const http::ListenAddress own = cluster_port_.address();
  config << StrFormat(kClusterSettings, name(), own.ToString(), settings_.log_limit)
         << Listing({name(), settings_.slot, own});
  for (const Peer& peer : settings_.peers) config << Listing(peer);
  return path;
}

}  // namespace terse::testing
