title: "Polat and Yildirim (2008): GRNN-GA, on stand-in protocols"
citation: >-
  Polat and Yildirim, "Genetic optimization of GRNN for pattern recognition without feature
  extraction" (2008), doi:10.1016/j.eswa.2007.04.006.
note: >-
  We have only excerpts of this paper, and none of its recognition rates, objects, poses or GA
  settings. Its two claims are tested under stand-in protocols, with our own GA and thresholds. The
  GA reads the labels of the whole pool to choose its few patterns, and each test pose is only 5
  degrees from a pool pose. It makes the network small; the tables show what keeping every pattern gives.
quick:
  digits: [runs=4]
  digits_whole_pool: [runs=4]
  objects: [runs=4]
reasons:
  no_images:
    cause: the COIL images cannot be shipped
    evidence: >-
      Get COIL-100 from Columbia University, and run `rbfbench reproduce polat --coil PATH` on its
      folder of obj12__35.png files or on an .npz.
  other_objects:
    cause: this copy of COIL holds other objects
    evidence: Our threshold is for ten particular objects of COIL-100.
data:
  # These objects if the copy has them all; otherwise its first ten.
  objects: [1, 2, 4, 5, 7, 10, 14, 19, 28, 31]
  images: {gray: true, resize: 32, train_poses: 10, shuffle: false}
  objects_per_class: [1, 2, 4, 6]
  credit: >-
    Images: Columbia Object Image Library, by S. A. Nene, S. K. Nayar and H. Murase (1996),
    technical reports CUCS-006-96 (COIL-100) and CUCS-005-96 (COIL-20).
checks:
  claim1_digits:
    topic: &lead the lead of GRNN-GA over unoptimized networks of its size
    what: "Stand-in digits: points by which GRNN-GA leads the best baseline of its size, at worst"
    published: the optimized GRNN recognizes more than the unoptimized one
    at_least: 1
  claim1_objects:
    topic: *lead
    what: "Stand-in objects: points by which GRNN-GA leads the best baseline of its size, at worst"
    published: the optimized GRNN recognizes more than the unoptimized one
    at_least: 1
  claim2_objects:
    topic: the high recognition of objects from few stored poses
    what: "Stand-in objects: % of test poses recognized with 4 stored poses per object"
    published: recognition is high with few training samples
    at_least: 97
