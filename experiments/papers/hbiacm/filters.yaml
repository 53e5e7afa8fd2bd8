# The full filter against the decoupled one, on ever larger networks. Every size is a departure.
dataset: {name: abalone, test: 1177, scale: minmax, scale_on: all, errors: scaled}
runs: 15
seed: 1
placement: {name: gap, preset: paper, kappa: 0.75}
datasets:
  published: {placement.space_size: 1}
  medium: {placement.space_size: 1e-2}
  large: {placement.space_size: 1e-6}
methods:
  EKF: {placement.filter: full}
  DEKF: {placement.filter: decoupled}
