# Constraint (7): the same searches with free weights and with weights in falling order.
dataset: {scale: none, test: 0}
network: {variant: sigmoid}
penalty: 0
budget: {evaluations: 50000}
runs: 20
seed: 1
datasets:
  example 1: {name: pinter1, points: 100, network.units: 7, bounds.all: [-20, 20]}
  example 2: {name: pinter2, points: 100, network.units: 10, bounds.all: [-20, 20]}
  example 3: {name: pinter3, points: 100, network.units: 10, bounds.all: [-50, 50]}
methods:
  free: {}
  ordered: {constraints.weights: ordered}
sweep:
  optimizer: [pso, ga, de, cmaes]
