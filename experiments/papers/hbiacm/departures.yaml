# Not a reproduction: GAP-RBF with one setting fitted so that its size is near the published one.
dataset: {scale: minmax, scale_on: all, errors: scaled}
runs: 200
seed: 1
placement: {name: gap, preset: paper, filter: decoupled}
bounds: {weights: free}
penalty: 0
datasets:
  abalone, kappa = 0.75: {name: abalone, test: 1177, placement.kappa: 0.75}
  abalone, S = 1e-6: {name: abalone, test: 1177, placement.space_size: 1e-6}
  boston, S x 100: {name: boston, test: 25, placement.space_size: 1.5676e-4}
methods:
  GAP-RBF: {placement.filter: full}
  GAP-RBF+HBIACM: {placement.filter: full, optimizer: {name: hbiacm, preset: paper, start: placed}}
  GAP-RBF+DEKF: {}
  GAP-RBF+DEKF+HBIACM: {optimizer: {name: hbiacm, preset: paper, start: placed}}
  least squares: {optimizer: least_squares}
  HBIACM: {optimizer: {name: hbiacm, preset: paper, start: random}}
  PSO: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 1}}
  GA: {optimizer: {name: hbiacm, preset: paper, start: random, swarm_share: 0}}
