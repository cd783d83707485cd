#pragma once

namespace oth {

enum class Boundary { pec, pmc, mur, pml, periodic };

}  // namespace oth
