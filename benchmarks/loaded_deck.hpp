#pragma once

#include "deck/deck.hpp"
#include "physics/problem.hpp"

namespace oth::benchmarks {

/// A deck's system at its lowest frequency, or its highest.
struct LoadedDeck {
  LoadedDeck(const std::string& path, const std::vector<std::string>& overrides, bool highest = false)
      : model(rasterised(path, overrides)),
        problem(*model, highest ? model->description().frequencies.back()
                                : model->description().frequencies.front()) {}

  std::shared_ptr<const Model> model;
  Problem problem;

 private:
  static std::shared_ptr<Model> rasterised(const std::string& path,
                                           const std::vector<std::string>& overrides) {
    auto model = std::make_shared<Model>(deck::read_deck(path, overrides));
    model->rasterise();
    return model;
  }
};

}  // namespace oth::benchmarks
