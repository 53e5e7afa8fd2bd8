# MRAN with the published settings, whose window depends on the data set.
dataset: {scale: minmax, scale_on: all, errors: scaled}
runs: 250  # the paper has 50; with more, our own mean adds little doubt to a comparison
seed: 1
placement: {name: mran, preset: paper}
datasets:
  abalone: {name: abalone, test: 1177, placement.window: 50}
  boston: {name: boston, test: 25, placement.window: 80}
  auto_mpg: {name: auto_mpg, test: 78, placement.window: 50}
methods:
  MRAN: {}
