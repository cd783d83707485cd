#include "text/error.hpp"

#include <utility>

namespace oth::deck {

std::string Location::text() const { return line > 0 ? file + ":" + std::to_string(line) : file; }

std::string located(const Location& where, const std::string& message) {
  return where.file.empty() ? message : where.text() + ": " + message;
}

namespace {

std::string sentences(const std::string& cause, const std::string& remedy) {
  if (remedy.empty()) return cause + ".";
  return cause + ". " + remedy + (remedy.ends_with('?') ? "" : ".");
}

}  // namespace

DeckError::DeckError(Location where, std::string cause, std::string remedy)
    : std::runtime_error(located(where, sentences(cause, remedy))),
      where_(std::move(where)),
      cause_(std::move(cause)),
      remedy_(std::move(remedy)) {}

}  // namespace oth::deck
