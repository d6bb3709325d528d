// The loops that a study's time goes to, each on one tile of rows.
#include <benchmark/benchmark.h>

#include "modelling/graph/algebra.hpp"
#include "modelling/graph/sums/sum_of_terms.hpp"

namespace thetahat {
namespace {

struct Tile {
  explicit Tile(std::size_t width) : columns(width, numerics::Buffer(numerics::tile_rows)) {
    for (numerics::Buffer& column : columns) {
      numerics::random_kernels().fill_uniform({}, starts.size(), 0, column.data(),
                                              numerics::tile_rows);
      starts.push_back(column.data());
    }
  }

  std::vector<numerics::Buffer> columns;
  std::vector<const double*> starts;
  numerics::Buffer out = numerics::Buffer(numerics::tile_rows);
};

template <class Work>
void time_rows(benchmark::State& state, Work work) {
  while (state.KeepRunning()) {
    work();
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(numerics::tile_rows));
}

void draws(benchmark::State& state, numerics::DrawKernel fill) {
  Tile tile(0);
  time_rows(state, [&] { fill({}, 0, 0, tile.out.data(), numerics::tile_rows); });
}
BENCHMARK_CAPTURE(draws, uniform, numerics::random_kernels().fill_uniform);
BENCHMARK_CAPTURE(draws, normal, numerics::random_kernels().fill_normal);

void elementwise(benchmark::State& state, numerics::Operation operation) {
  Tile tile(1);
  const numerics::ElementwiseKernel kernel = elementwise_kernel(operation, 0);
  time_rows(state, [&] {
    kernel(tile.starts[0], nullptr, nullptr, tile.out.data(), numerics::tile_rows);
  });
}
BENCHMARK_CAPTURE(elementwise, exp, numerics::Operation::exp);
BENCHMARK_CAPTURE(elementwise, log, numerics::Operation::log);
BENCHMARK_CAPTURE(elementwise, log1p, numerics::Operation::log1p);

void weighted_products(benchmark::State& state) {
  Tile tile(state.range(0));
  time_rows(state, [&] {
    numerics::add_weighted_products(tile.starts[0], {tile.starts.data(), tile.starts.size()},
                                    tile.out.data(), numerics::tile_rows);
  });
}
BENCHMARK(weighted_products)->Arg(6)->Arg(20);

/// With its gradient and Hessian, by six coefficients.
void logistic_likelihood(benchmark::State& state) {
  Tile tile(6);
  const graph::DataSet data{numerics::tile_rows, numerics::tile_rows, tile.starts};
  Graph graph;
  graph::Evaluator evaluator(data, 6);
  graph::NodeData predictor{.kind = graph::Kind::linear};
  for (std::uint32_t j = 0; j < 6; ++j) {
    predictor.inputs.push_back(graph.column(j));
    predictor.table.push_back(j);
  }
  graph::SumOfTerms sum(graph, evaluator, {{log_inv_logit(graph.intern(predictor))}}, true);
  time_rows(state, [&] { sum.evaluate(tile.out.data(), &tile.out[6]); });
}
BENCHMARK(logistic_likelihood);

}  // namespace
}  // namespace thetahat

BENCHMARK_MAIN();
