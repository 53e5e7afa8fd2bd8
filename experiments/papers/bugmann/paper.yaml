title: "Bugmann (1998): normalized networks, on stand-in problems"
citation: >-
  G. Bugmann, "Normalized Gaussian Radial Basis Function networks", Neurocomputing 20 (1998) 97-110,
  doi:10.1016/S0925-2312(98)00027-7.
note: >-
  We have only excerpts of this paper, and none of its test problems or numbers. Its five claims are
  tested on two stand-in problems of our own, with our completion of its rules and our thresholds.
quick:
  widths: [runs=10]
reasons:
  largest: &largest
    cause: normalizing cannot change which output is largest
    evidence: >-
      Normalizing divides all outputs by one positive number, so by this score the two networks
      differ only through their training.
  wide: &wide
    cause: at the greatest width the standard rule is already sparing
    evidence: >-
      No unit is added within half a width of another, so the standard rule's count falls as the
      width grows, while the modified rule needs 20 to 30 units at every width. At width 0.2 it
      saves half of the units, where our limit asks for two thirds.
data:
  claim3_units:  # a check for each width that is run
    what: >-
      Stand-in classes, normalized net, width {width:g}: units of the modified rule as a share of
      the standard rule's
    topic: the far fewer units of the modified rule
    published: only points near class boundaries need a unit
    at_most: 0.3333
  claim3_misses:
    0.2: {reason: *wide, recorded: 0.48, tolerance: 0.05}
checks:
  claim1_voronoi:
    topic: the Voronoi cells
    kind: construction  # it is the limit of the formula at small widths
    what: >-
      Stand-in classes, normalized net, modified rule, least width: % of the square where every output
      is within 0.1 of the nearest unit's weight
    published: a unit's weight is the output over its Voronoi cell
    at_least: 90
  claim2_within_half:
    topic: &classes the better classification of the normalized net
    what: >-
      Stand-in classes, standard rule: points gained by normalizing, mean over widths, when every
      output must be within 0.5 of its target
    published: the normalized net responds far from its centers, and so classifies better
    at_least: 1
  claim2_largest_output:
    topic: *classes
    what: >-
      Stand-in classes, standard rule: points gained by normalizing, mean over widths, when the
      largest output names the class
    published: the same, by the other score
    at_least: 1
    known_miss:
      reason: *largest
      recorded: 0.25
      tolerance: 0.4
  claim3_accuracy:
    topic: the accuracy of the modified rule
    what: >-
      Stand-in classes, normalized net: points of accuracy lost by the modified rule, at the worst
      width
    published: the smaller network classifies as well
    at_most: 1
  claim4_rms:
    topic: &mapping the better mapping of the normalized net
    what: "Stand-in mapping: RMS error of the normalized net over the standard net's, at worst"
    published: the normalized net can map better
    at_most: 1
  claim4_even:
    topic: *mapping
    what: "Stand-in mapping: largest error of the normalized net over the standard net's, at worst"
    published: its errors are more even
    at_most: 1
  claim5_mapping:
    topic: &width the small effect of the width
    what: "Stand-in mapping, normalized net: worst mean RMS error at widths 0.01 to 0.2"
    published: the width matters little in mapping
    at_most: 0.06
  claim5_classes:
    topic: *width
    what: >-
      Stand-in classes, normalized net: points between the best and worst width, when every output
      must be within 0.5 of its target
    published: the width matters little in classification
    at_most: 3
