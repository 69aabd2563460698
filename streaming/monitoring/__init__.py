"""What a monitor asks of a stream: labels on arrival, outlier scores, and profiles."""
