# Examples 1 to 4: a local search, a multi-start and the default global search.
dataset: {scale: none, test: 0}
network: {variant: sigmoid}
penalty: 0
runs: 10
seed: 1
datasets:
  example 1: {name: pinter1, points: 100, network.units: 7, bounds.all: [-20, 20]}
  example 2: {name: pinter2, points: 100, network.units: 10, bounds.all: [-20, 20]}
  example 3: {name: pinter3, points: 100, network.units: 10, bounds.all: [-50, 50]}
  example 4: {name: pinter3, points: 200, network.units: 20, bounds.all: [-50, 50]}
methods:
  lm: {optimizer: lm}
  multistart: {optimizer: multistart}
  auto: {optimizer: auto}
