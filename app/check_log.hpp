#pragma once

#include "app/console.hpp"
#include "session/check_observer.hpp"

namespace oth {

/// Shows the check of a mesh on the console.
class CheckLog final : public CheckObserver {
 public:
  CheckLog(Console& console, double tolerance) : console_(console), tolerance_(tolerance) {}

  void check_stop() override;
  SolveObserver starting(const SolveKey& key) override;
  void remark(const std::string& text) override;

 private:
  Console& console_;
  double tolerance_;
};

}  // namespace oth
