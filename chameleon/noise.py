import numpy as np


def find_noise(graph, labels):
    density = graph.geometry.log_density
    return density < (np.bincount(labels, density) / np.bincount(labels))[labels] - 1.5
