# GAP-RBF with the published settings, and each way of tuning its weights afterwards.
dataset: {scale: minmax, scale_on: all, errors: scaled}
runs: 50
seed: 1
placement: {name: gap, preset: paper, filter: decoupled}
bounds: {weights: free}
datasets:
  abalone: {name: abalone, test: 1177, placement.space_size: 1}
  boston: {name: boston, test: 25, placement.space_size: 1.5676e-6}
  auto_mpg: {name: auto_mpg, test: 78, placement.space_size: 0.0225}
methods:
  GAP-RBF: {placement.filter: full}
  GAP-RBF+HBIACM: {placement.filter: full, optimizer: {name: hbiacm, preset: paper}}
  GAP-RBF+DEKF: {}
  GAP-RBF+DEKF+HBIACM: {optimizer: {name: hbiacm, preset: paper}}
  least squares: {optimizer: least_squares}
  HBIACM: {optimizer: {name: hbiacm, preset: paper, start: random}}
  PSO: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 1}}
  GA: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 0}}
