"""Where each feature stands among the inputs of the merge score. Its training fixed the order.

Those on the second line of a group take two slots: the smaller cluster's, then the larger one's.
"""

# Size
MASS_RATIO, INNER_WEIGHT, UNIT, NEIGHBORS, UNEVENNESS = 2, 3, 4, 5, 32
SIZES = 0

# Connectivity and closeness
CUT_EDGES, MEAN_TIE, BEST_TIE = 10, 11, 12
CUT_BY_VOLUME, CUT_BY_OUTER, CUT_BY_SEAMS = 6, 8, 33

# Density
SADDLE_RISE, SMALL_DENSITY = 19, 20
DIPS, PEAKS, DENSITY_SPREADS, SEAM_DIPS = 13, 15, 17, 35

# Shape
UNION_LOSS, SHAPE_MISMATCH, SEPARATION, SPREAD_RATIO, COLUMNS = 27, 28, 29, 30, 31
BORDER_DISTANCES, HOLLOWS, ELONGATIONS = 21, 23, 25

COUNT = 37
