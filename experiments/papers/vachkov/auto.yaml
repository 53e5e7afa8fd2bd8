# The default optimizer within the paper's bounds, against the lowest errors known.
dataset: {name: three_peaks}
optimizer: {name: auto}
bounds: {centers: [0, 1], widths: [0.02, 0.7], weights: [-1, 1]}
penalty: 0
runs: 8
seed: 1
sweep:
  network.units: 3..8
