#pragma once

#include <list>
#include <map>
#include <string_view>

#include "mcp/job.hpp"
#include "mcp/tools.hpp"

namespace nightfix {

/// One client's side of the Model Context Protocol. Answers go to standard output, one a line. Nothing here waits.
class Conversation {
 public:
  explicit Conversation(Tools tools) : tools_(std::move(tools)) {}

  void receive(std::string_view line);
  /// Passes on the jobs' progress, and answers the calls whose job has ended or whose time is up.
  void advance();
  void interrupt_jobs();

  bool owes_answers() const { return !calls_.empty(); }
  /// What the running jobs wait on. Empty if there are none.
  std::vector<pollfd> descriptors() const;

 private:
  struct Call {
    Json id;
    Json progress_token;
    long job = 0;
    bool started_job = false;
    double patience = 0;
    long progress = 0;
    Stopwatch clock{};
  };

  void answer(const Json& id, const std::string& method, const Json& params);
  void call_tool(const Json& id, const Json& params);
  long job_for(const std::string& tool, const Json& arguments);
  void cancel_call(const Json& id);

  Tools tools_;
  std::map<long, Job> jobs_;
  long last_job_ = 0;
  std::list<Call> calls_;
};

}  // namespace nightfix
