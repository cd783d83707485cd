#include "blas/cuda/launch.cuh"
#include "operators/direct_kernels.hpp"
#include "operators/interface_kernels.hpp"
#include "operators/layered_kernels.hpp"
#include "operators/product_kernels.hpp"

namespace oth::cuda {

using namespace kernels;

template struct Launcher<Product<ComputedRows<Unweighted>, false>>;
template struct Launcher<Product<ComputedRows<Unweighted>, true>>;
template struct Launcher<Product<ComputedRows<InversePermeability>, false>>;
template struct Launcher<Product<ComputedRows<InversePermeability>, true>>;
template struct Launcher<Product<StoredRows<false>, false>>;
template struct Launcher<Product<StoredRows<false>, true>>;
template struct Launcher<Product<StoredRows<true>, false>>;
template struct Launcher<Product<StoredRows<true>, true>>;
template struct Launcher<AssembleMatrix>;
template struct Launcher<AddParts>;
template struct Launcher<KeepEdges>;
template struct Launcher<AddSparseProduct>;
template struct Launcher<CollectRows<InterfaceFinder>>;
template struct Launcher<ReadRows>;
template struct Launcher<SpreadRows>;
template struct Launcher<FactorColumns>;
template struct Launcher<FillModalPlane>;
template struct Launcher<SolveColumns>;
template struct Launcher<FindOutflow>;
template struct Launcher<FollowChains>;
template struct Launcher<EachEntry<WriteElements>>;
template struct Launcher<JoinSeams>;
template struct Launcher<ExchangeSeams>;

}  // namespace oth::cuda
