# RAN and RANEKF with the published settings, under the paper's protocol.
dataset: {scale: minmax, scale_on: all, errors: scaled}
runs: 250  # the paper has 50; with more, our own mean adds little doubt to a comparison
seed: 1
datasets:
  abalone: {name: abalone, test: 1177, runs: 100}
  boston: {name: boston, test: 25}
  auto_mpg: {name: auto_mpg, test: 78}
methods:
  RAN: {placement: {name: ran, preset: paper}}
  RANEKF: {placement: {name: ranekf, preset: paper}}
