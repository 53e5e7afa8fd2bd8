# The built-in population optimizers on one problem, at one budget.
dataset: {name: three_peaks}
network: {variant: reduced, units: 5}
bounds: {centers: [0, 1], widths: [0.02, 0.7], weights: [-1, 1]}
budget: {evaluations: 10000}
runs: 6
methods:
  PSO: {optimizer: pso}
  PSO + polish: {optimizer: {name: pso, polish: true}}
  PSO + projection: {optimizer: {name: pso, project: true}}
  GA: {optimizer: ga}
  HBIACM: {optimizer: hbiacm}
  DE: {optimizer: de}
  L-SHADE: {optimizer: lshade}
  CMA-ES: {optimizer: cmaes}
  random: {optimizer: random}
