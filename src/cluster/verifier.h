// Comparing every node's records: the steps between the nodes. survey.h has the method.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "cluster/mesh.h"
#include "cluster/polls.h"
#include "cluster/survey.h"

namespace terse::cluster {

class Verifier {
 public:
  Verifier(Local& local, const Mesh& mesh, Polls& polls)
      : local_(local), mesh_(mesh), polls_(polls) {}

  // Only on a region. The nearer it is to the others, the fewer records are left out.
  void Verify(Done<StatusOr<Verification>> done);

  // The answers to Topic::kSurvey and Topic::kDigest.
  StatusOr<std::string> AnswerSurvey(std::string_view question);
  void AnswerDigest(std::string_view question, Done<StatusOr<std::string>> done);
  // Drops the surveys that their askers have abandoned.
  void Tick();

 private:
  struct Held {
    std::shared_ptr<Survey> survey;
    Duration expiry;
  };
  struct Run;

  StatusOr<std::shared_ptr<Survey>> Begin();
  void Compare(const std::shared_ptr<Run>& run, const Ballots& surveyed);
  void Digest(std::shared_ptr<Survey> survey, Done<StatusOr<std::string>> done);

  Local& local_;
  const Mesh& mesh_;
  Polls& polls_;
  std::map<uint64_t, Held> held_;  // By the asker's id, between the two steps.
  size_t digesting_ = 0;
};

}  // namespace terse::cluster
