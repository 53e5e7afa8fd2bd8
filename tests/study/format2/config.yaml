name: sample
dataset:
  path: inputs/rig.csv
  skip_rows: []
  ignore: []
  categorical: []
  order: day
  missing: []
  folds: 2
  same_split: false
  shuffle: true
  transform: none
  scale_on: train
  errors: original
  noise: 0.0
  gray: false
runs: 1
seed: 0
methods:
  placed:
    network:
      variant: reduced
      basis: gaussian
      units: 2
      normalized: false
      bias: true
      linear: false
    placement:
      name: kmeans
      neighbors: 2
      overlap: 1.0
      iterations: 100
    strategy: 1
    optimizer:
      name: auto
    constraints:
      weights: []
    penalty: 0
  blend:
    network:
      variant: reduced
      basis: auto
      units: auto
      normalized: false
      bias: true
      linear: false
    strategy: 3
    optimizer:
      name: auto
    constraints:
      weights: []
    penalty: auto
  ridge:
    baseline:
      name: linear
refit: true
