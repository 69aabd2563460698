"""Time series: their forms, their features, and the search under warping."""
