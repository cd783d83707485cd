#pragma once

#include <stdexcept>
#include <string>

namespace oth::deck {

/// Where something was written: a file, or a `-set` flag.
struct Location {
  std::string file;
  /// From 1; 0 when no one line is to blame.
  int line = 0;

  /// "FILE:LINE", or "FILE".
  std::string text() const;
  /// Always true, so that two decks that say the same compare equal.
  bool operator==(const Location& /*other*/) const { return true; }
};

/// A bad deck. `what()` is "FILE:LINE: CAUSE. REMEDY."; give cause and remedy without a full stop.
class DeckError : public std::runtime_error {
 public:
  DeckError(Location where, std::string cause, std::string remedy = {});

  const Location& where() const { return where_; }
  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }

 private:
  Location where_;
  std::string cause_;
  std::string remedy_;
};

/// "FILE:LINE: MESSAGE", the form of a warning.
std::string located(const Location& where, const std::string& message);

}  // namespace oth::deck
