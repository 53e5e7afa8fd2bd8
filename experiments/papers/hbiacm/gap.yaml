# GAP-RBF with the published settings, and each way of tuning its weights afterwards.
dataset: {scale: minmax, scale_on: all, errors: scaled}
runs: 250  # the paper has 50; with more, our own mean adds little doubt to a comparison
seed: 1
placement: {name: gap, preset: paper, filter: decoupled}
bounds: {weights: free}
penalty: 0
datasets:
  abalone: {name: abalone, test: 1177, placement.space_size: 1}
  boston: {name: boston, test: 25, placement.space_size: 1.5676e-6}
  auto_mpg: {name: auto_mpg, test: 78, placement.space_size: 0.0225}
methods:
  GAP-RBF: {placement.filter: full}
  GAP-RBF+HBIACM: {placement.filter: full, optimizer: {name: hbiacm, preset: paper, start: placed}}
  GAP-RBF+DEKF: {}
  GAP-RBF+DEKF+HBIACM: {optimizer: {name: hbiacm, preset: paper, start: placed}}
  least squares: {optimizer: least_squares}
  HBIACM: {optimizer: {name: hbiacm, preset: paper, start: random}}
  PSO: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 1}}
  GA: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 0}}
